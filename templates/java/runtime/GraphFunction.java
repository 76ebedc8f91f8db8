package org.tensorflow;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A graph made callable, for a func attr. It is immutable, needs no closing, and any graph or eager session
 * may call it.
 *
 * <pre>{@code
 * GraphFunction twice;
 * try (Graph body = new Graph()) {
 *   Ops tf = Ops.create(body);
 *   Operand<Float> x = tf.placeholder(Float.class);
 *   twice = body.toFunction("twice", List.of(x), List.of(tf.math.add(x, x)));
 * }
 * }</pre>
 */
public final class GraphFunction {
  private final byte[] definition;
  /** The {@code FunctionDef}s that the body calls, which a calling graph needs too. */
  private final List<byte[]> callees;
  private final String name;
  private volatile FunctionNames.Renamed renamed;

  private GraphFunction(byte[] definition, List<byte[]> callees) {
    this(new Proto.Reader(definition).message(1).text(1), definition, callees);
  }

  private GraphFunction(String name, byte[] definition, List<byte[]> callees) {
    this.name = Objects.requireNonNull(name, "name");
    this.definition = definition;
    this.callees = callees;
  }

  /**
   * Refers to a function that the calling graph has already, as an imported one may.
   *
   * @param name the name
   * @return a function with no body of its own
   */
  public static GraphFunction named(String name) {
    return new GraphFunction(name, null, List.of());
  }

  /**
   * {@return the function that a serialized {@code FunctionDef} describes}
   *
   * @param functionDef the serialized function
   */
  public static GraphFunction fromFunctionDef(byte[] functionDef) {
    try (Call call = new Call()) {
      return new GraphFunction(serialize(call, parse(call, functionDef)), List.of());
    }
  }

  /** {@return the name by which graphs call it} */
  public String name() {
    return name;
  }

  /** {@return it as a serialized {@code FunctionDef}} */
  public byte[] toFunctionDef() {
    if (definition == null) {
      throw new IllegalStateException("'" + name + "' is only the name of a function");
    }
    return definition.clone();
  }

  /**
   * {@return a copy in which an attr of the function itself, such as {@code _noinline}, is a serialized AttrValue}
   *
   * @param attr the attr's name
   * @param attrValue its value
   */
  public GraphFunction withAttr(String attr, byte[] attrValue) {
    try (Call call = new Call()) {
      long function = parse(call, toFunctionDef());
      Native.TF_FunctionSetAttrValueProto.call(
          function, call.text(attr), call.bytes(attrValue), attrValue.length, call.status());
      call.check();
      return new GraphFunction(serialize(call, function), callees);
    }
  }

  @Override
  public String toString() {
    return "<GraphFunction '" + name + "'>";
  }

  static GraphFunction from(
      Graph body, String name, List<Output<?>> inputs, List<Output<?>> outputs, List<GraphOperation> targets) {
    try (Call call = new Call()) {
      long graph = call.use(body.handle);
      synchronized (body.lock) {
        long function = call.own(Native.TF_GraphToFunctionWithControlOutputs.call(
            graph, call.text(name), /* append a hash */ 0, /* every operation */ -1, 0,
            inputs.size(), call.outputs(inputs), outputs.size(), call.outputs(outputs), /* their names */ 0,
            targets.size(), call.operations(targets), /* their names */ 0, /* options */ 0, /* description */ 0,
            call.status()), Native.TF_DeleteFunction);
        call.check();
        return new GraphFunction(serialize(call, function), library(body));
      }
    }
  }

  void copyTo(Graph graph) {
    try (Call call = new Call()) {
      long target = call.use(graph.handle);
      for (byte[] each : definitions()) {
        graph.noteOpsIn(each);
        synchronized (graph.lock) {
          Native.TF_GraphCopyFunction.call(target, parse(call, each), /* gradient */ 0, call.status());
        }
        call.check();
      }
    }
  }

  /** As an eager session knows it. */
  FunctionNames.Renamed renamed() {
    FunctionNames.Renamed known = renamed;
    return known == null ? renamed = FunctionNames.rename(name, definitions()) : known;
  }

  private List<byte[]> definitions() {
    return definition == null ? List.of() : Stream.concat(callees.stream(), Stream.of(definition)).toList();
  }

  /** The {@code FunctionDef}s that a graph has. */
  static List<byte[]> library(Graph graph) {
    try (Call call = new Call()) {
      long pointer = call.use(graph.handle);
      long room = Native.TF_GraphNumFunctions.call(pointer);
      long functions = call.words(room);
      long count = Native.TF_GraphGetFunctions.call(pointer, functions, room, call.status());
      call.check();
      List<byte[]> definitions = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        definitions.add(serialize(call, call.own(Native.word(functions, i), Native.TF_DeleteFunction)));
      }
      return definitions;
    }
  }

  private static long parse(Call call, byte[] definition) {
    long function = Native.TF_FunctionImportFunctionDef.call(call.bytes(definition), definition.length, call.status());
    call.check();
    return call.own(function, Native.TF_DeleteFunction);
  }

  private static byte[] serialize(Call call, long function) {
    long buffer = call.emptyBuffer();
    Native.TF_FunctionToFunctionDef.call(function, buffer, call.status());
    return call.read(buffer);
  }
}
