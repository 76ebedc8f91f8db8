package org.tensorflow;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** What a few calls into TensorFlow need: a status, scratch memory, and the objects that must outlive them. */
final class Call implements AutoCloseable {
  private static final int CHUNK_BYTES = 256;

  private final Arena arena = Arena.ofConfined();
  private final List<Runnable> cleanups = new ArrayList<>();
  private long status;
  private long next;
  private long end;

  /** Refuses text that C would cut short. */
  static String checkName(String name, String what) {
    if (Objects.requireNonNull(name, what).indexOf('\0') >= 0) {
      throw new IllegalArgumentException(what + " contains a NUL character");
    }
    return name;
  }

  long use(Handle handle) {
    long pointer = handle.acquire();
    cleanups.add(handle::release);
    return pointer;
  }

  /** Deletes {@code pointer}, unless it is null, when this call ends. */
  long own(long pointer, Native delete) {
    if (pointer != 0) {
      cleanups.add(() -> delete.call(pointer));
    }
    return pointer;
  }

  long status() {
    if (status == 0) {
      status = own(Native.TF_NewStatus.call(), Native.TF_DeleteStatus);
    }
    return status;
  }

  /** The error that the last function given {@link #status} reported, or null. */
  RuntimeException failure() {
    int code = (int) Native.TF_GetCode.call(status());
    return code == 0 ? null : TensorFlowException.from(code, Native.text(Native.TF_Message.call(status)));
  }

  void check() {
    RuntimeException failure = failure();
    if (failure != null) {
      throw failure;
    }
  }

  /** Zeroed memory for {@code count} 64-bit values. */
  long words(long count) {
    long size = Long.BYTES * Math.max(count, 1);
    if (size > end - next) {
      long chunk = Math.max(size, CHUNK_BYTES);
      next = arena.allocate(chunk, Long.BYTES).address();
      end = next + chunk;
    }
    next += size;
    return next - size;
  }

  long array(long[] values) {
    long address = words(values.length);
    MemorySegment.copy(values, 0, Native.MEMORY, ValueLayout.JAVA_LONG, address, values.length);
    return address;
  }

  /** A copy of {@code values} with a NUL after it. */
  long bytes(byte[] values) {
    long address = words(values.length / Long.BYTES + 1);
    MemorySegment.copy(values, 0, Native.MEMORY, ValueLayout.JAVA_BYTE, address, values.length);
    return address;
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
  long operations(List<Operation> operations) {
    long address = words(operations.size());
    for (int i = 0; i < operations.size(); i++) {
      Native.setWord(address, i, operations.get(i).pointer);
    }
    return address;
  }

  /** An array of pointers to objects that stay alive until this call ends. */
  long useAll(List<Handle> handles) {
    long address = words(handles.size());
    for (int i = 0; i < handles.size(); i++) {
      Native.setWord(address, i, use(handles.get(i)));
    }
    return address;
  }

  @Override
  public void close() {
    for (int i = cleanups.size() - 1; i >= 0; i--) {
      cleanups.get(i).run();
    }
    arena.close();
  }
}
