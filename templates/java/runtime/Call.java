package org.tensorflow;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;

/** What a few calls into TensorFlow need: a status, scratch memory, and the objects that must outlive them. */
final class Call implements AutoCloseable {
  /** Apart, so that a library that is missing does not fail the initialization of this class. */
  private static final class Status {
    static final Native.Linked GET_CODE = Native.TF_GetCode.brief();
  }

  private record Cleanup(Runnable action, Cleanup earlier) {}

  final Workspace workspace = Workspace.take();
  private long next = workspace.memory.address();
  private long end = next + Workspace.BYTES;
  /** For what does not fit in the workspace. */
  private Arena arena;
  private Cleanup cleanups;
  private boolean mayHaveFailed;

  /** Refuses text that C would cut short. */
  static String checkName(String name, String what) {
    if (Objects.requireNonNull(name, what).indexOf('\0') >= 0) {
      throw new IllegalArgumentException(what + " contains a NUL character");
    }
    return name;
  }

  long use(Handle handle) {
    long pointer = handle.acquire();
    atEnd(handle::release);
    return pointer;
  }

  /** Deletes {@code pointer}, unless it is null, when this call ends. */
  long own(long pointer, Native delete) {
    if (pointer != 0) {
      atEnd(() -> delete.call(pointer));
    }
    return pointer;
  }

  void atEnd(Runnable action) {
    cleanups = new Cleanup(action, cleanups);
  }

  long status() {
    mayHaveFailed = true;
    return workspace.status;
  }

  /** The error that the last function given {@link #status} reported, or null. */
  RuntimeException failure() {
    int code = (int) Status.GET_CODE.call(workspace.status);
    mayHaveFailed = code != 0;
    return code == 0 ? null : TensorFlowException.from(code, Native.text(Native.TF_Message.call(workspace.status)));
  }

  void check() {
    RuntimeException failure = failure();
    if (failure != null) {
      throw failure;
    }
  }

  /** Zeroed memory for {@code count} 64-bit values. */
  long words(long count) {
    long address = reserve(Long.BYTES * count);
    for (long i = 0; i < count; i++) {
      Native.setWord(address, i, 0);
    }
    return address;
  }

  long array(long[] values) {
    long address = reserve((long) Long.BYTES * values.length);
    MemorySegment.copy(values, 0, Native.MEMORY, ValueLayout.JAVA_LONG, address, values.length);
    return address;
  }

  /** A copy of {@code values} with a NUL after it. */
  long bytes(byte[] values) {
    return bytes(values, values.length);
  }

  long bytes(Proto message) {
    return bytes(message.buffer(), message.size());
  }

  long text(String value) {
    return bytes(checkName(value, "name").getBytes(StandardCharsets.UTF_8));
  }

  /** A {@code TF_Buffer} for TensorFlow to read; a null pointer for null. */
  long buffer(byte[] values) {
    return values == null ? 0 : array(new long[] {bytes(values), values.length, 0});
  }

  /** A {@code TF_Buffer} for TensorFlow to fill. */
  long emptyBuffer() {
    return own(Native.TF_NewBuffer.call(), Native.TF_DeleteBuffer);
  }

  /** What is in a {@code TF_Buffer}, if the function that filled it succeeded. */
  byte[] read(long buffer) {
    check();
    return Native.bytes(Native.word(buffer, 0), Native.word(buffer, 1));
  }

  /** An array of {@code TF_Output}. */
  long outputs(List<? extends Output<?>> outputs) {
    long address = words(2L * outputs.size());
    for (int i = 0; i < outputs.size(); i++) {
      outputs.get(i).writeTo(address, i);
    }
    return address;
  }

  /** An array of {@code TF_Operation*}. */
  long operations(List<GraphOperation> operations) {
    long address = words(operations.size());
    for (int i = 0; i < operations.size(); i++) {
      Native.setWord(address, i, operations.get(i).pointer);
    }
    return address;
  }

  @Override
  public void close() {
    try {
      for (Cleanup cleanup = cleanups; cleanup != null; cleanup = cleanup.earlier) {
        cleanup.action.run();
      }
    } finally {
      if (mayHaveFailed) {
        // Some functions leave the status alone when they succeed.
        Native.TF_SetStatus.call(workspace.status, 0, text(""));
      }
      if (arena != null) {
        arena.close();
      }
      workspace.giveBack();
    }
  }

  private long bytes(byte[] values, int length) {
    long address = reserve(length + 1L);
    MemorySegment.copy(values, 0, Native.MEMORY, ValueLayout.JAVA_BYTE, address, length);
    Native.MEMORY.set(ValueLayout.JAVA_BYTE, address + length, (byte) 0);
    return address;
  }

  private long reserve(long bytes) {
    long size = Math.max(bytes + Long.BYTES - 1 & -Long.BYTES, Long.BYTES);
    if (size > end - next) {
      long chunk = Math.max(size, Workspace.BYTES);
      arena = arena == null ? Arena.ofConfined() : arena;
      next = arena.allocate(chunk, Long.BYTES).address();
      end = next + chunk;
    }
    next += size;
    return next - size;
  }
}
