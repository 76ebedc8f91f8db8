package org.tensorflow;

import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.net.URISyntaxException;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds TensorFlow: where {@code TENSORFLOW_LIBRARY} says, or beside the program, or the system's. */
@SuppressWarnings("restricted")
final class NativeLibrary {
  private static final String VARIABLE = "TENSORFLOW_LIBRARY";
  private static final String REMEDY = "\nOn a machine that has TensorFlow for this platform, "
      + "`opdoc library-path --copy-to DIR` copies all the files that it needs. Put those beside the program's jar or "
      + "in java.library.path, or set " + VARIABLE + " to their folder or to the path that `opdoc library-path` prints.";
  private static final String SYSTEM = System.getProperty("os.name");
  private static final boolean IS_WINDOWS = SYSTEM.startsWith("Windows");
  private static final List<String> NAMES = IS_WINDOWS
      ? List.of("_pywrap_tensorflow_common.dll", "_pywrap_tensorflow_internal.pyd", "tensorflow.dll")
      : SYSTEM.startsWith("Mac")
          ? List.of("libtensorflow_cc.2.dylib", "libtensorflow.2.dylib", "libtensorflow.dylib")
          : List.of("libtensorflow_cc.so.2", "libtensorflow.so.2", "libtensorflow.so");

  private static SymbolLookup library;

  private NativeLibrary() {}

  static synchronized MemorySegment find(String function) {
    if (library == null) {
      library = load();
    }
    return library.find(function).orElseThrow(() ->
        new UnsatisfiedLinkError("The library loaded as TensorFlow has no function " + function + "." + REMEDY));
  }

  /** The entries of a search path such as {@code java.library.path}, which may be null. */
  static List<File> folders(String searchPath) {
    List<File> folders = new ArrayList<>();
    for (String folder : (searchPath == null ? "" : searchPath).split(File.pathSeparator)) {
      if (!folder.isEmpty()) {
        folders.add(new File(folder));
      }
    }
    return folders;
  }

  /** Where a program's own native files are put: beside its jars, or in {@code java.library.path}. */
  static List<File> programFolders() {
    List<File> code = folders(System.getProperty("java.class.path"));
    code.addAll(folders(System.getProperty("jdk.module.path")));
    ownJar().ifPresent(code::add);
    Set<File> folders = new LinkedHashSet<>();
    for (File entry : code) {
      folders.add(entry.isFile() ? entry.getAbsoluteFile().getParentFile() : entry.getAbsoluteFile());
    }
    folders.addAll(folders(System.getProperty("java.library.path")));
    return List.copyOf(folders);
  }

  /** Under a class loader of its own, as in a server, it is not on the class path. */
  private static Optional<File> ownJar() {
    CodeSource source = NativeLibrary.class.getProtectionDomain().getCodeSource();
    try {
      return source == null || source.getLocation() == null
          ? Optional.empty()
          : Optional.of(new File(source.getLocation().toURI()));
    } catch (URISyntaxException | IllegalArgumentException notAFile) {
      return Optional.empty();
    }
  }

  private static SymbolLookup load() {
    // One that is there but does not load is an error. Going on would silently run another TensorFlow.
    String chosen = System.getenv(VARIABLE);
    if (chosen != null && !chosen.isEmpty()) {
      return open(firstIn(List.of(new File(chosen))).orElse(new File(chosen)),
          VARIABLE + " is '" + chosen + "', which does not load as TensorFlow's native library");
    }
    List<File> folders = programFolders();
    Optional<File> shipped = firstIn(folders);
    if (shipped.isPresent()) {
      return open(shipped.get(), "TensorFlow's native library '" + shipped.get() + "' does not load");
    }
    StringBuilder reasons = new StringBuilder();
    for (String name : NAMES) {
      try {
        return lookUp(new File(name), false);
      } catch (UnsatisfiedLinkError e) {
        reasons.append("\n  ").append(e.getMessage());
      }
    }
    throw new UnsatisfiedLinkError("TensorFlow's native library was not found. " + VARIABLE + " is not set, and none of "
        + String.join(", ", NAMES) + " is in:" + folders.stream().map(each -> "\n  " + each).collect(Collectors.joining())
        + "\nThe system's loader said:" + reasons + REMEDY);
  }

  private static Optional<File> firstIn(List<File> folders) {
    return folders.stream().flatMap(folder -> NAMES.stream().map(name -> new File(folder, name)))
        .filter(File::isFile).findFirst();
  }

  private static SymbolLookup open(File file, String failure) {
    try {
      return lookUp(file, file.isFile());
    } catch (UnsatisfiedLinkError e) {
      throw new UnsatisfiedLinkError(failure + ":\n  " + e.getMessage() + REMEDY);
    }
  }

  /** The JDK's own lookup hides why a library does not load, and on Windows misses the DLLs beside it. */
  private static SymbolLookup lookUp(File file, boolean isPath) {
    File library = isPath ? file.toPath().toAbsolutePath().normalize().toFile() : file;
    if (IS_WINDOWS) {
      SystemLoader.loadOnWindows(library);
    }
    try {
      return SymbolLookup.libraryLookup(library.getPath(), Arena.global());
    } catch (IllegalArgumentException e) {
      throw new UnsatisfiedLinkError(IS_WINDOWS ? e.getMessage() : SystemLoader.whyNotLoaded(library));
    }
  }
}
