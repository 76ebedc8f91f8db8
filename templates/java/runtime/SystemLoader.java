package org.tensorflow;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** Calls to the operating system's own loader of libraries. */
@SuppressWarnings("restricted")
final class SystemLoader {
  private static final int RTLD_LAZY = 1;
  // Flags of LoadLibraryEx.
  private static final int ALTERED_SEARCH_PATH = 0x8;
  private static final int OWN_AND_DEFAULT_FOLDERS = 0x1100;
  private static final int MODULE_NOT_FOUND = 126;

  private SystemLoader() {}

  /** What {@code dlopen} says of a library that has just failed to load. */
  static String whyNotLoaded(File library) {
    SymbolLookup libc = Linker.nativeLinker().defaultLookup();
    MethodHandle open = function(libc, "dlopen", FunctionDescriptor.of(ADDRESS, ADDRESS, JAVA_INT));
    MethodHandle error = function(libc, "dlerror", FunctionDescriptor.of(ADDRESS));
    try (Arena arena = Arena.ofConfined()) {
      call(error); // Linking it on its first call could clear the error.
      call(open, arena.allocateFrom(library.getPath()), RTLD_LAZY);
      MemorySegment text = (MemorySegment) call(error);
      return text.address() == 0 ? library + " does not load" : text.reinterpret(Integer.MAX_VALUE).getString(0);
    }
  }

  /** The wheel's library needs the DLLs of the Python that it was installed for, though it runs no Python. */
  static void loadOnWindows(File library) {
    SymbolLookup kernel = SymbolLookup.libraryLookup("kernel32", Arena.global());
    File python = pythonFolders(library).stream().filter(each -> new File(each, "python3.dll").isFile())
        .findFirst().orElse(null);
    try (Arena arena = Arena.ofConfined()) {
      if (python != null) {
        MethodHandle add = function(kernel, "AddDllDirectory", FunctionDescriptor.of(ADDRESS, ADDRESS));
        call(add, wide(arena, python));
        call(add, wide(arena, new File(python, "Library\\bin")));
      }
      MethodHandle load = function(kernel, "LoadLibraryExW", FunctionDescriptor.of(ADDRESS, ADDRESS, ADDRESS, JAVA_INT),
          Linker.Option.captureCallState("GetLastError"));
      MemoryLayout layout = Linker.Option.captureStateLayout();
      MemorySegment state = arena.allocate(layout);
      int flags = python != null ? OWN_AND_DEFAULT_FOLDERS : library.isAbsolute() ? ALTERED_SEARCH_PATH : 0;
      if (((MemorySegment) call(load, state, wide(arena, library), MemorySegment.NULL, flags)).address() != 0) {
        return;
      }
      int code = state.get(JAVA_INT, layout.byteOffset(MemoryLayout.PathElement.groupElement("GetLastError")));
      String reason = library + ": Windows error " + code + (code == MODULE_NOT_FOUND ? ", a module was not found." : ".");
      // Windows does not say which DLL is missing.
      boolean lacksPython = python == null && library.getName().startsWith("_pywrap");
      throw new UnsatisfiedLinkError(reason + (code != MODULE_NOT_FOUND || !library.isFile() ? "" : " It needs "
          + (lacksPython ? "Python's DLLs, such as python3.dll, and " : "") + "the Visual C++ runtime, such as msvcp140.dll."));
    }
  }

  private static List<File> pythonFolders(File library) {
    List<File> folders = new ArrayList<>();
    for (File folder = library.getParentFile(); folder != null; folder = folder.getParentFile()) {
      folders.add(folder);
      for (String line : lines(new File(folder, "pyvenv.cfg"))) {
        String[] setting = line.split("=", 2);
        if (setting.length == 2 && setting[0].strip().equals("home")) {
          folders.add(new File(setting[1].strip()));
        }
      }
      if (folder.getName().startsWith("Python3")) {
        // `pip install --user` puts packages in a folder that is named as Python's own is.
        folders.add(new File(System.getenv("ProgramFiles") + "\\" + folder.getName()));
        folders.add(new File(System.getenv("LOCALAPPDATA") + "\\Programs\\Python\\" + folder.getName()));
      }
    }
    return folders.stream().filter(File::isAbsolute).toList();
  }

  private static List<String> lines(File file) {
    try {
      return Files.readString(file.toPath()).replace("\uFEFF", "").lines().toList();
    } catch (IOException absent) {
      return List.of();
    }
  }

  private static MemorySegment wide(Arena arena, File file) {
    return arena.allocateFrom(file.getPath(), StandardCharsets.UTF_16LE);
  }

  private static MethodHandle function(SymbolLookup in, String name, FunctionDescriptor type, Linker.Option... options) {
    return Linker.nativeLinker().downcallHandle(in.find(name).orElseThrow(), type, options);
  }

  private static Object call(MethodHandle function, Object... arguments) {
    try {
      return function.invokeWithArguments(arguments);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }
}
