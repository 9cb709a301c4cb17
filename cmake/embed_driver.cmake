# cmake "-DFILES=a;b" -DOUTPUT=dotnet_driver.cc -P embed_driver.cmake, in the folder of those files
# The archive has times and owners in it, so the id goes by the files alone.
foreach(name ${FILES})
  file(SHA256 ${name} digest)
  string(APPEND digests "${name} ${digest}\n")
endforeach()
string(SHA256 id "${digests}")
file(ARCHIVE_CREATE OUTPUT ${OUTPUT}.tar.gz PATHS ${FILES} COMPRESSION GZip)
file(READ ${OUTPUT}.tar.gz bytes HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
file(WRITE ${OUTPUT} "#include \"drivers/dotnet.h\"
namespace perflab::drivers {
static const char kBytes[] = \"${bytes}\";
absl::string_view DotNetArchive() { return {kBytes, sizeof kBytes - 1}; }
const char* DotNetId() { return \"${id}\"; }
}
")
