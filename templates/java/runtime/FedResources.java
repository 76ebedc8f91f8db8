package org.tensorflow;

import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Feeds resource handles. A session takes a fed one only as the name of a tensor in its own store. A variant passes
 * unharmed, so the handle goes in inside one, and a few nodes that are added to the graph unpack it and store it.
 */
final class FedResources {
  private static final String STORE = "TensorHandle";

  private static final class Wrapper {
    // Not the default session, whose options are the user's to choose.
    static final EagerSession SESSION = EagerSession.create();
  }

  private final Output<?> wrapped;
  private final Output<?> storedName;
  private final Output<?> deletedName;
  private final Operation deletion;

  FedResources(Graph graph) {
    wrapped = node(graph, "Placeholder").setAttr("dtype", DataType.VARIANT).build().output(0);
    Output<?> handle = node(graph, "OptionalGetValue").addInput(wrapped)
        .setAttr("output_types", new DataType[] {DataType.RESOURCE})
        .setAttr("output_shapes", new Shape[] {Shape.unknown()}).build().output(0);
    storedName = node(graph, "GetSessionHandle").addInput(handle).build().output(0);
    deletedName = node(graph, "Placeholder").setAttr("dtype", DataType.STRING).build().output(0);
    deletion = node(graph, "DeleteSessionTensor").addInput(deletedName).build();
  }

  /** The {@code TF_Tensor} to feed to {@code input} in place of {@code resource}, valid until the call ends. */
  static long lend(Call call, Session session, Output<?> input, Tensor<?> resource) {
    if (input.dataType() == DataType.RESOURCE) {
      return serialized(call, input.node().graph.fedResources().store(call, session, resource));
    }
    // What GetSessionHandleV2 gave stands for a stored tensor of any type.
    Proto.Reader handle = new Proto.Reader(resource.toProto()).message(14);
    if (!handle.text(2).equals(STORE)) {
      throw new IllegalArgumentException("a resource cannot be fed to " + input);
    }
    return serialized(call, handle.toBytes());
  }

  /** Returns a {@code ResourceHandleProto}. */
  private byte[] store(Call call, Session session, Tensor<?> resource) {
    Output<?>[] parts = {Wrapper.SESSION.constant(resource).output(0)};
    try (Tensor<?> variant = Wrapper.SESSION.opBuilder("OptionalFromValue", "wrap").addInputList(parts).build()
        .output(0).tensor()) {
      List<Tensor<?>> name = session.runner().feed(wrapped, variant).fetch(storedName).run();
      call.atEnd(() -> delete(session, name.getFirst()));
      return new Proto().bytes(2, STORE.getBytes(StandardCharsets.UTF_8)).bytes(3, name.getFirst().bytesValue())
          .toBytes();
    }
  }

  private void delete(Session session, Tensor<?> name) {
    try (name) {
      session.runner().feed(deletedName, name).addTarget(deletion).run();
    } catch (IllegalStateException | TensorFlowException closed) {
      // The session was closed during the run, and its store goes with it.
    }
  }

  private static long serialized(Call call, byte[] handle) {
    return Storage.filled(DataType.RESOURCE, new long[0], handle.length,
        data -> data.copyFrom(MemorySegment.ofArray(handle))).giveTo(call);
  }

  private static OperationBuilder node(Graph graph, String type) {
    return graph.opBuilder(type, "feed_handle/" + type);
  }
}
