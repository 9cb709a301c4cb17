namespace Perflab.Driver;

/// <summary>A failure whose message is all that the user needs.</summary>
internal sealed class DriverException(string message) : Exception(message);
