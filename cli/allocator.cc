// jemalloc's settings. It keeps a cache for each thread, and a controller has two threads for each
// agent, so the caches must be small.

const char* malloc_conf = "tcache_max:512,tcache_nslots_small_max:32";
