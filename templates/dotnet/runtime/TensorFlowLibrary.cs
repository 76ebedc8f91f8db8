namespace OpDoc.TensorFlow;

/// <summary>The native TensorFlow library, and the custom-op libraries loaded into it.</summary>
/// <remarks>TensorFlow is what <c>TENSORFLOW_LIBRARY</c> names, or else the copy beside the program, or else the system's <c>libtensorflow</c>.</remarks>
public static class TensorFlowLibrary
{
    const string SearchVariable = "TENSORFLOW_OP_LIBRARY_PATH";

    /// <summary>TensorFlow's version, such as <c>"2.22.1"</c>.</summary>
    public static string Version => Native.Text(Native.TF_Version());

    /// <summary>Registers the ops and kernels of a custom-op library, for every graph. Loading it again does nothing.</summary>
    /// <param name="path">The library's file.</param>
    /// <exception cref="TensorFlowException">It is missing, or was built for another TensorFlow.</exception>
    public static void LoadOps(string path)
    {
        nint library = Native.TF_LoadLibrary(File.Exists(Check.Name(path)) ? Path.GetFullPath(path) : path, Status.Pointer);
        if (Status.Take() is { } error) throw new TensorFlowException(error.Code, $"The op library '{path}' did not load: {error.Message}");
        foreach (ProtoReader op in new ProtoReader(Native.TF_GetOpList(library).ToArray()).Messages(1)) SharedNames.NoteCustomOp(new OpDefinition(op));
        Native.TF_DeleteLibraryHandle(library);
    }

    /// <summary>Starts to describe a custom op, after loading its library if that has not been done.</summary>
    /// <remarks>The library is sought in the folders of <c>TENSORFLOW_OP_LIBRARY_PATH</c>, then beside the program.</remarks>
    /// <param name="graph">The graph to add to.</param>
    /// <param name="libraries">The file names of the libraries that register the op and its kernels.</param>
    /// <param name="opType">The op's registered name.</param>
    /// <param name="opName">The node's name.</param>
    /// <exception cref="TensorFlowException">The op is not registered, and its library was not found.</exception>
    public static OperationDescription NewCustomOperation(GraphBase graph, string[] libraries, string opType, string? opName)
    {
        ArgumentNullException.ThrowIfNull(graph);
        LoadFor(opType, libraries);
        return graph.NewOperation(opType, opName);
    }

    /// <summary>Starts an eager call of a custom op, after loading its library as for a graph.</summary>
    /// <param name="libraries">The file names of the libraries that register the op and its kernels.</param>
    /// <param name="opType">The op's registered name.</param>
    /// <exception cref="TensorFlowException">The op is not registered, and its library was not found.</exception>
    public static EagerOperation NewCustomOperation(string[] libraries, string opType)
    {
        LoadFor(opType, libraries);
        return Eager.NewOperation(opType);
    }

    static void LoadFor(string opType, string[] libraries)
    {
        ArgumentNullException.ThrowIfNull(libraries);
        if (OpDefinition.Find(Check.Name(opType)) is not null) return;
        string[] folders = [.. (Environment.GetEnvironmentVariable(SearchVariable) ?? "").Split(Path.PathSeparator, StringSplitOptions.RemoveEmptyEntries), .. NativeLoader.ProgramFolders];
        string Find(string library) => folders.Select(folder => Path.Combine(folder, library)).FirstOrDefault(File.Exists)
            ?? throw new TensorFlowException(
                StatusCode.NotFound,
                $"The op {opType} comes from {library}, which is not loaded. Put it beside the program, add its folder " +
                $"to {SearchVariable}, or call {nameof(TensorFlowLibrary)}.{nameof(LoadOps)} with its path.");
        Array.ForEach(Array.ConvertAll(libraries, Find), LoadOps);
    }
}
