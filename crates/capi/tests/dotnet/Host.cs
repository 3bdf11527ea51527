// Loads this assembly again from a stream, as Godot does, and runs the `Main` of one of its classes.
// Its arguments are the library's folder, and that class.

using System.IO;
using System.Reflection;
using System.Runtime.Loader;

static class Host
{
    static int Main(string[] arguments)
    {
        Assembly game = new AssemblyLoadContext("game").LoadFromStream(File.OpenRead(typeof(Host).Assembly.Location));
        game.GetType("Temperament.NpcLibrary").GetMethod("LoadFrom").Invoke(null, new object[] { arguments[0] });
        MethodInfo main = game.GetType(arguments[1]).GetMethod("Main", BindingFlags.Static | BindingFlags.NonPublic);
        return main.Invoke(null, null) as int? ?? 0;
    }
}
