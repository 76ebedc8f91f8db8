using System.ComponentModel;
using System.Reflection;
using System.Runtime.InteropServices;

namespace OpDoc.TensorFlow;

/// <summary>Finds and loads TensorFlow: where <c>TENSORFLOW_LIBRARY</c> says, or beside the program, or the system's.</summary>
internal static class NativeLoader
{
    const string Variable = "TENSORFLOW_LIBRARY";
    const string Remedy =
        "On a machine that has TensorFlow for this platform, `opdoc library-path --copy-to DIR` copies all the files that it needs. " +
        $"Put those beside the program, or set {Variable} to their folder or to the path that `opdoc library-path` prints.";
    const uint AlteredSearchPath = 0x8, OwnFolder = 0x100, DefaultFolders = 0x1000; // Flags of LoadLibraryEx.

    static readonly string[] Names =
        OperatingSystem.IsWindows() ? ["_pywrap_tensorflow_common.dll", "_pywrap_tensorflow_internal.pyd", "tensorflow.dll"]
        : OperatingSystem.IsMacOS() ? ["libtensorflow_cc.2.dylib", "libtensorflow.2.dylib", "libtensorflow.dylib"]
        : ["libtensorflow_cc.so.2", "libtensorflow.so.2", "libtensorflow.so"];

    /// <summary>Where a program's own native files are put. Under a host such as <c>dotnet fsi</c>, the assembly is elsewhere than the program.</summary>
    public static IEnumerable<string> ProgramFolders
    {
        get
        {
            string system = OperatingSystem.IsWindows() ? "win" : OperatingSystem.IsMacOS() ? "osx" : "linux";
            string platform = $"{system}-{RuntimeInformation.ProcessArchitecture.ToString().ToLowerInvariant()}";
#pragma warning disable IL3000 // In a single-file program it is empty, and so left out.
            string?[] roots = [AppContext.BaseDirectory, Path.GetDirectoryName(typeof(NativeLoader).Assembly.Location)];
#pragma warning restore IL3000
            return roots.Where(root => !string.IsNullOrEmpty(root)).Select(root => Path.TrimEndingDirectorySeparator(root!)).Distinct()
                .SelectMany(root => new[] { root, Path.Combine(root, "runtimes", platform, "native") });
        }
    }

    public static nint Load(Assembly assembly)
    {
        // One that is there but does not load is an error. Going on would silently run another TensorFlow.
        if (Environment.GetEnvironmentVariable(Variable) is { Length: > 0 } chosen)
        {
            return Open(Find([chosen]) ?? chosen, $"{Variable} is '{chosen}', which does not load as TensorFlow's native library");
        }
        if (Find(ProgramFolders) is { } shipped) return Open(shipped, $"TensorFlow's native library '{shipped}' does not load");

        var reasons = new List<string>();
        foreach (string name in Names)
        {
            try
            {
                // This also asks the folders of the program's packages.
                return Checked(NativeLibrary.Load(name, assembly, DllImportSearchPath.LegacyBehavior));
            }
            catch (Exception error) when (IsLoadError(error))
            {
                reasons.Add(Reason(error));
            }
        }
        throw new DllNotFoundException(
            $"TensorFlow's native library was not found. {Variable} is not set, and none of {string.Join(", ", Names)} is in:\n  " +
            $"{string.Join("\n  ", ProgramFolders)}\nThe system's loader said:\n  {string.Join("\n  ", reasons.Distinct())}\n{Remedy}");
    }

    static string? Find(IEnumerable<string> folders) =>
        folders.SelectMany(folder => Names.Select(name => Path.Combine(folder, name))).FirstOrDefault(File.Exists);

    static nint Open(string file, string failure)
    {
        try
        {
            if (!File.Exists(file)) return Checked(NativeLibrary.Load(file));
            file = Path.GetFullPath(file);
            return Checked(OperatingSystem.IsWindows() ? OpenOnWindows(file) : NativeLibrary.Load(file));
        }
        catch (Exception error) when (IsLoadError(error))
        {
            string remedy = error.Message.Contains("libstdc++.so.6: version")
                ? $"It needs a newer libstdc++ than .NET has loaded. If there is one in {Path.GetDirectoryName(file)}, set LD_LIBRARY_PATH to that folder."
                : Remedy;
            throw new DllNotFoundException($"{failure}:\n  {Reason(error)}\n{remedy}", error);
        }
    }

    static nint Checked(nint library)
    {
        NativeLibrary.GetExport(library, nameof(Native.TF_NewSession));
        return library;
    }

    static bool IsLoadError(Exception error) => error is DllNotFoundException or BadImageFormatException or EntryPointNotFoundException;

    // On Unix, .NET puts a line of general advice before what dlopen said.
    static string Reason(Exception error) =>
        error.Message.Split('\n', StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries) is [_, _, ..] lines
            ? string.Join("\n  ", lines[1..])
            : error.Message;

    /// <summary>The wheel's library needs the DLLs of the Python that it was installed for, though it runs no Python.</summary>
    static nint OpenOnWindows(string file)
    {
        string? python = PythonFolders(file).FirstOrDefault(folder => File.Exists(Path.Combine(folder, "python3.dll")));
        if (python is not null)
        {
            AddDllDirectory(python);
            AddDllDirectory(Path.Combine(python, "Library", "bin"));
        }
        nint library = LoadLibraryExW(file, 0, python is null ? AlteredSearchPath : OwnFolder | DefaultFolders);
        if (library != 0) return library;
        // Windows does not say which DLL is missing.
        string reason = new Win32Exception(Marshal.GetLastPInvokeError()).Message.Trim();
        string lacking = python is null && Path.GetFileName(file).StartsWith("_pywrap") ? "Python's DLLs, such as python3.dll, and " : "";
        throw new DllNotFoundException($"{reason} It needs {lacking}the Visual C++ runtime, such as msvcp140.dll.");
    }

    static IEnumerable<string> PythonFolders(string file)
    {
        for (DirectoryInfo? folder = Directory.GetParent(file); folder is not null; folder = folder.Parent)
        {
            yield return folder.FullName;
            string settings = Path.Combine(folder.FullName, "pyvenv.cfg");
            foreach (string line in File.Exists(settings) ? File.ReadAllLines(settings) : [])
            {
                if (line.Split('=', 2, StringSplitOptions.TrimEntries) is ["home", string home]) yield return home;
            }
            if (!folder.Name.StartsWith("Python3")) continue;
            // `pip install --user` puts packages in a folder that is named as Python's own is.
            yield return Environment.ExpandEnvironmentVariables($@"%ProgramFiles%\{folder.Name}");
            yield return Environment.ExpandEnvironmentVariables($@"%LOCALAPPDATA%\Programs\Python\{folder.Name}");
        }
    }

    [DllImport("kernel32", CharSet = CharSet.Unicode)]
    static extern nint AddDllDirectory(string folder);

    [DllImport("kernel32", CharSet = CharSet.Unicode, SetLastError = true)]
    static extern nint LoadLibraryExW(string file, nint reserved, uint flags);
}
