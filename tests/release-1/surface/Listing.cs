// Prints the public API of the wrapper that it is compiled with, one fact a line.

using System;
using System.Linq;
using System.Reflection;

static class Listing
{
    static void Main()
    {
        const BindingFlags declared = BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;
        foreach (Type type in typeof(Listing).Assembly.GetExportedTypes())
        {
            Console.WriteLine($"{type} extends {type.BaseType}");
            foreach (Type face in type.GetInterfaces()) Console.WriteLine($"{type} implements {face}");
            foreach (FieldInfo field in type.GetFields(declared))
                Console.WriteLine($"{type} has {field}" + (field.IsLiteral ? $" = {field.GetRawConstantValue()}" : ""));
            foreach (ConstructorInfo maker in type.GetConstructors()) Console.WriteLine($"{type} has new({Parameters(maker)})");
            // Properties and operators are among the methods.
            foreach (MethodInfo method in type.GetMethods(declared))
                Console.WriteLine($"{type} has {(method.IsStatic ? "static " : "")}{method.ReturnType} {method.Name}({Parameters(method)})");
        }
    }

    // Callers may name an argument or leave it out, so names and defaults are promises too.
    static string Parameters(MethodBase method) => string.Join(", ", method.GetParameters().Select(it =>
        $"{it.ParameterType} {it.Name}" + (it.IsOptional ? $" = {it.DefaultValue ?? "default"}" : "")));
}
