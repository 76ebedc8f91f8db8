package org.tensorflow;

import java.io.File;
import java.util.Arrays;
import java.util.List;

/** The native TensorFlow library, and the custom-op libraries loaded into it. */
public final class TensorFlow {
  private static final String SEARCH_VARIABLE = "TENSORFLOW_OP_LIBRARY_PATH";

  private TensorFlow() {}

  /** {@return TensorFlow's version, such as {@code "2.22.1"}} */
  public static String version() {
    return Native.text(Native.TF_Version.call());
  }

  /** {@return every registered op, as a serialized {@code OpList}} */
  public static byte[] registeredOpList() {
    try (Call call = new Call()) {
      return call.read(call.own(Native.TF_GetAllOpList.call(), Native.TF_DeleteBuffer));
    }
  }

  /**
   * Registers the ops and kernels of a custom-op library, for every graph. Loading it again does nothing.
   *
   * @param filename the library's file
   * @return the ops that it defines, as a serialized {@code OpList}
   * @throws UnsatisfiedLinkError if it is missing, or was built for another TensorFlow
   */
  public static byte[] loadLibrary(String filename) {
    File file = new File(filename);
    try (Call call = new Call()) {
      long path = call.text(file.isFile() ? file.getAbsolutePath() : filename);
      long library = call.own(Native.TF_LoadLibrary.call(path, call.status()), Native.TF_DeleteLibraryHandle);
      RuntimeException failure = call.failure();
      if (failure != null) {
        throw new UnsatisfiedLinkError("The op library '" + filename + "' did not load: " + failure.getMessage());
      }
      long buffer = call.words(3);
      Native.TF_GetOpList.call(buffer, library);
      byte[] opList = call.read(buffer);
      SharedNames.learn(opList);
      return opList;
    }
  }

  /**
   * Makes sure that a custom op is registered, by loading its library if need be. The library is sought in the
   * folders of {@code TENSORFLOW_OP_LIBRARY_PATH}, then beside the program's jars, then in {@code java.library.path}.
   *
   * @param type the op's registered name
   * @param libraries the file names of the libraries that register the op and its kernels
   * @throws UnsatisfiedLinkError if the op is not registered and its library is not found
   */
  public static void requireOp(String type, String... libraries) {
    if (OpDefinition.find(type) != null) {
      return;
    }
    List<File> folders = NativeLibrary.folders(System.getenv(SEARCH_VARIABLE));
    folders.addAll(NativeLibrary.programFolders());
    // All are found before any is loaded: once the op is registered, nothing would look for its kernels again.
    List<File> found = Arrays.stream(libraries)
        .map(library -> folders.stream().map(folder -> new File(folder, library)).filter(File::isFile).findFirst()
            .orElseThrow(() -> new UnsatisfiedLinkError("The op " + type + " comes from " + library
                + ", which is not loaded. Add its folder to " + SEARCH_VARIABLE
                + " or java.library.path, or call TensorFlow.loadLibrary with its path.")))
        .toList();
    found.forEach(file -> loadLibrary(file.getPath()));
    if (OpDefinition.find(type) == null) {
      throw new UnsatisfiedLinkError("The op " + type + " is not in " + found + ". Generate the bindings again.");
    }
  }
}
