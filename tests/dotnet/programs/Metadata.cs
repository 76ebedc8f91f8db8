// Prints, as JSON, the public members of the type args[1] in the assembly args[0].
using System;
using System.Linq;
using System.Reflection;
using System.Text.Json;
using System.Text.Json.Serialization;

Type type = Assembly.LoadFrom(args[0]).GetType(args[1], throwOnError: true);
var methods = type.GetMethods(BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static)
    .Where(method => method.DeclaringType == type || method.DeclaringType.IsGenericType).Select(method => new
{
    name = method.Name,
    returns = Name(method.ReturnType),
    obsolete = method.GetCustomAttribute<ObsoleteAttribute>()?.Message,
    parameters = method.GetParameters().Select(parameter => new
    {
        name = parameter.Name,
        type = Name(parameter.ParameterType),
        optional = parameter.HasDefaultValue,
        value = parameter.HasDefaultValue ? parameter.DefaultValue : null,
    }),
});
Console.Write(JsonSerializer.Serialize(methods, new JsonSerializerOptions { NumberHandling = JsonNumberHandling.AllowNamedFloatingPointLiterals }));

static string Name(Type type) => type.IsGenericType ? $"{type.Name[..^2]}<{string.Join(", ", type.GenericTypeArguments.Select(Name))}>" : type.Name;
