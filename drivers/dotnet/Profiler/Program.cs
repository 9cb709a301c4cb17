// Profiler TRACES FOLDER: sums up the EventPipe traces in TRACES as FOLDER/profile.json, and keeps there
// those that hold a benchmark. It has, by benchmark and then by method, the number of samples in the
// method itself ("self") and below it too ("total"), whether it is the runtime's ("framework"),
// which methods other than the runtime's it has "inlined", and the "callers" of its own samples.
using System.Text.Json;
using Perflab.Profiler;

const long MostBytesKept = 32 << 20;

var profile = new Profile();
var kept = 0L;
foreach (var trace in new DirectoryInfo(args[0]).GetFiles("*.nettrace").Where(trace => trace.Length > 0))
{
    if (profile.Add(trace.FullName) && (kept += trace.Length) <= MostBytesKept)
        trace.CopyTo(Path.Combine(args[1], trace.Name));
}
if (profile.Benchmarks.Count == 0)
{
    Console.Error.WriteLine("perflab: EventPipe took no sample while a benchmark was measured");
    return 1;
}
File.WriteAllText(Path.Combine(args[1], "profile.json"),
                  JsonSerializer.Serialize(profile.Benchmarks, new JsonSerializerOptions(JsonSerializerDefaults.Web)));
return 0;
