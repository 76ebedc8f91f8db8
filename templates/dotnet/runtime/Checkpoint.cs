namespace OpDoc.TensorFlow;

/// <summary>Saves and restores variables by name, in TensorFlow's checkpoint format.</summary>
/// <remarks>A prefix such as <c>model/step-5</c> stands for the files <c>model/step-5.index</c> and <c>model/step-5.data-*</c>.</remarks>
public static class Checkpoint
{
    /// <summary>What Python's <c>tf.train.Checkpoint</c> puts after the name of a variable.</summary>
    const string PythonSuffix = "/.ATTRIBUTES/VARIABLE_VALUE";

    /// <summary>Writes the variables' present values.</summary>
    /// <exception cref="ArgumentException">A variable has no name, or two have one.</exception>
    public static void Save(string prefix, params Variable[] variables)
    {
        using var scope = new TensorScope();
        Write(prefix, Names(variables, variable => variable.Name), Array.ConvertAll(variables, variable => variable.Read()));
    }

    /// <summary>Writes the values that the variables have in a session.</summary>
    /// <inheritdoc cref="Save(string, Variable[])"/>
    public static void Save(Session session, string prefix, params GraphVariable[] variables)
    {
        ArgumentNullException.ThrowIfNull(session);
        using var scope = new TensorScope();
        Write(prefix, Names(variables, variable => variable.Name), session.Run(Array.ConvertAll(variables, variable => variable.Value)));
    }

    /// <summary>Gives the variables their saved values. If one is missing or does not fit, none is changed.</summary>
    /// <exception cref="TensorFlowException">The checkpoint cannot be read, or lacks a variable of that name and type.</exception>
    /// <exception cref="ArgumentException">A saved value has another shape.</exception>
    public static void Restore(string prefix, params Variable[] variables)
    {
        using var scope = new TensorScope();
        Tensor[] values = [.. Names(variables, variable => variable.Name).Zip(variables, (name, variable) => Read(prefix, name, variable.Type, variable.Shape))];
        for (int i = 0; i < values.Length; i++) variables[i].Assign(values[i]);
    }

    /// <summary>Gives the variables their saved values in a session, which need not have initialised them.</summary>
    /// <inheritdoc cref="Restore(string, Variable[])"/>
    public static void Restore(Session session, string prefix, params GraphVariable[] variables)
    {
        ArgumentNullException.ThrowIfNull(session);
        using var scope = new TensorScope();
        Tensor[] values = [.. Names(variables, variable => variable.Name).Zip(variables, (name, variable) => Read(prefix, name, variable.Type, variable.Shape))];
        session.Run([.. variables.Select(variable => variable.Restorer.Value)], values, [], [.. variables.Select(variable => variable.Restorer.Assignment)]);
    }

    static string[] Names<T>(T[] variables, Func<T, string> nameOf) where T : class
    {
        string[] names = Check.Items(variables, nameof(variables), nameOf);
        if (names.Length == 0) throw new ArgumentException("Give at least one variable.", nameof(variables));
        HashSet<string> seen = [""];
        return names.FirstOrDefault(name => !seen.Add(name)) is { } odd
            ? throw new ArgumentException($"Each variable in a checkpoint needs a name of its own, and '{odd}' is not one.", nameof(variables))
            : names;
    }

    static EagerOperation Start(string op, string prefix, string[] keys)
    {
        ArgumentException.ThrowIfNullOrEmpty(prefix);
        return Eager.NewOperation(op).AddInput(prefix).AddInput(keys).AddInput(Array.ConvertAll(keys, _ => ""));
    }

    static void Write(string prefix, string[] names, Tensor[] values) => Start("SaveV2", prefix, names).AddInputList(values).Execute();

    static Tensor Read(string prefix, string name, DataType type, long[]? shape)
    {
        Tensor At(string key) => Start("RestoreV2", prefix, [key]).SetAttrTypeList("dtypes", [type]).Execute().Output(0);
        Tensor value;
        try
        {
            value = At(name);
        }
        catch (TensorFlowException missing) when (missing.Code == StatusCode.NotFound)
        {
            try
            {
                value = At(name + PythonSuffix);
            }
            catch (TensorFlowException again) when (again.Code == StatusCode.NotFound)
            {
                throw missing;
            }
        }
        Variable.RequireFit(name, type, shape, value);
        return value;
    }
}
