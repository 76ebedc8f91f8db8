package org.tensorflow;

import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.List;

/** Finds TensorFlow: the file that {@code TENSORFLOW_LIBRARY} names, or else the system's. */
@SuppressWarnings("restricted")
final class NativeLibrary {
  private static final String VARIABLE = "TENSORFLOW_LIBRARY";
  private static final String REMEDY = " Set " + VARIABLE + " to the file that `opdoc library-path` prints, "
      + "or install TensorFlow's C library (libtensorflow) and leave " + VARIABLE + " unset.";

  private static SymbolLookup library;

  private NativeLibrary() {}

  static synchronized MemorySegment find(String function) {
    if (library == null) {
      library = load();
    }
    return library.find(function).orElseThrow(() ->
        new UnsatisfiedLinkError("The library loaded as TensorFlow has no function " + function + "." + REMEDY));
  }

  /** The folders in a search path such as {@code java.library.path}, which may be null. */
  static List<File> folders(String searchPath) {
    List<File> folders = new ArrayList<>();
    for (String folder : (searchPath == null ? "" : searchPath).split(File.pathSeparator)) {
      if (!folder.isEmpty()) {
        folders.add(new File(folder));
      }
    }
    return folders;
  }

  private static SymbolLookup load() {
    String chosen = System.getenv(VARIABLE);
    if (chosen != null && !chosen.isEmpty()) {
      // Falling back here would silently run another TensorFlow than the one asked for.
      return open(List.of(chosen), VARIABLE + " is '" + chosen + "', which did not load as a library.");
    }
    String name = System.mapLibraryName("tensorflow");
    List<String> candidates = new ArrayList<>(List.of(name, name + ".2"));
    for (File folder : folders(System.getProperty("java.library.path"))) {
      candidates.add(new File(folder, name).getPath());
    }
    return open(candidates, "TensorFlow's native library was not found.");
  }

  private static SymbolLookup open(List<String> candidates, String failure) {
    UnsatisfiedLinkError error = new UnsatisfiedLinkError(failure + REMEDY);
    for (String candidate : candidates) {
      try {
        return SymbolLookup.libraryLookup(candidate, Arena.global());
      } catch (IllegalArgumentException e) {
        error.addSuppressed(e);
      }
    }
    throw error;
  }
}
