package org.tensorflow;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** A dataflow graph of operations. It is safe to share between threads, and should be closed after use. */
public final class Graph implements ExecutionEnvironment, AutoCloseable {
  private static final Pattern INDEX = Pattern.compile("[0-9]{1,9}");
  private static final long WEIGHT = 16 << 10;
  /** A SavedModel starts with the version of its schema, and no field of a GraphDef can. */
  private static final byte[] SAVED_MODEL_START = {0x08, 0x01, 0x12};

  final Handle handle;
  /** Held while the graph changes, or is read in several calls. */
  final Object lock = new Object();
  /** What {@link #whileLoop} has added, by each of its last nodes. */
  private final Map<Operation, ForwardOp> loops = new ConcurrentHashMap<>();
  private final NodeNames names = new NodeNames();
  private FedResources fedResources;
  /** Whether it may fill a table with the very tensors that it is fed, which a dense table then writes to. */
  volatile boolean importsTables;

  /** Makes an empty graph. */
  public Graph() {
    this(new Handle("Graph", Native.TF_NewGraph.call(), WEIGHT, Native.TF_DeleteGraph::call));
    try (Call call = new Call()) {
      // As in Python, an op with no shape function, such as XlaLaunch, gives unknown shapes rather than an error.
      Native.TF_SetRequireShapeInferenceFns.call(call.use(handle), 0);
    }
  }

  Graph(Handle handle) {
    this.handle = handle;
  }

  /**
   * {@return the operation with this name, or null if there is none}
   *
   * @param name the name
   */
  public GraphOperation operation(String name) {
    try (Call call = new Call()) {
      long operation = Native.TF_GraphOperationByName.call(call.use(handle), call.text(name));
      return operation == 0 ? null : new GraphOperation(this, operation);
    }
  }

  /** {@return the operations that are in the graph now} */
  public Iterator<Operation> operations() {
    List<Operation> operations = new ArrayList<>();
    try (Call call = new Call()) {
      long graph = call.use(handle);
      long position = call.words(1);
      synchronized (lock) {
        for (long next; (next = Native.TF_GraphNextOperation.call(graph, position)) != 0; ) {
          operations.add(new GraphOperation(this, next));
        }
      }
    }
    return List.copyOf(operations).iterator();
  }

  @Override
  public GraphOperationBuilder opBuilder(String type, String name) {
    return new GraphOperationBuilder(this, type, name);
  }

  /**
   * {@return {@code name} the first time it is asked for, and then {@code name_1}, {@code name_2} and so on}
   *
   * @param name the name
   */
  public String uniqueName(String name) {
    return names.unique(Objects.requireNonNull(name, "name"));
  }

  /**
   * Adds the nodes and functions of a serialized {@code GraphDef}.
   *
   * @param graphDef the serialized graph
   */
  public void importGraphDef(byte[] graphDef) {
    importGraphDef(graphDef, "");
  }

  /**
   * Adds the nodes and functions of a serialized {@code GraphDef}, with {@code prefix/} before each node's name.
   *
   * @param graphDef the serialized graph
   * @param prefix a name for the nodes to go under, or an empty string
   */
  public void importGraphDef(byte[] graphDef, String prefix) {
    if (graphDef == null || prefix == null) {
      throw new IllegalArgumentException("graphDef and prefix cannot be null");
    }
    if (Arrays.equals(SAVED_MODEL_START, Arrays.copyOf(graphDef, SAVED_MODEL_START.length))) {
      throw TensorFlowException.from(TensorFlowException.Code.INVALID_ARGUMENT,
          "This is a SavedModel's saved_model.pb, not a GraphDef. Give its folder to SavedModelBundle.load.");
    }
    try (Call call = new Call()) {
      noteOpsIn(graphDef);
      long buffer = call.buffer(SharedNames.renew(graphDef));
      long options = call.own(Native.TF_NewImportGraphDefOptions.call(), Native.TF_DeleteImportGraphDefOptions);
      Native.TF_ImportGraphDefOptionsSetPrefix.call(options, call.text(prefix));
      synchronized (lock) {
        Native.TF_GraphImportGraphDef.call(call.use(handle), buffer, options, call.status());
      }
      call.check();
    }
  }

  /** {@return the graph as a serialized {@code GraphDef}} */
  public byte[] toGraphDef() {
    try (Call call = new Call()) {
      long buffer = call.emptyBuffer();
      Native.TF_GraphToGraphDef.call(call.use(handle), buffer, call.status());
      return call.read(buffer);
    }
  }

  /**
   * Adds operations that compute the partial derivatives of the sum of {@code y} with respect to each {@code x}.
   *
   * @param prefix a name, not yet used, for the new nodes to go under; or null
   * @param y what is differentiated
   * @param x what it is differentiated with respect to
   * @param dx the derivatives of some loss with respect to each {@code y}; or null for ones
   * @return one derivative for each {@code x}
   * @throws UnsupportedOperationException if an operation on the way cannot be differentiated
   * @throws IllegalArgumentException if no y is computed from some x
   */
  public Output<?>[] addGradients(String prefix, Output<?>[] y, Output<?>[] x, Output<?>[] dx) {
    List<Output<?>> ys = members(Arrays.asList(y));
    List<Output<?>> xs = members(Arrays.asList(x));
    List<Output<?>> dxs = dx == null ? List.of() : members(Arrays.asList(dx));
    Backward backward = new Backward(new GraphGradients(this, prefix), GraphGradients.before(ys, loops));
    return backward.gradients(ys, xs, dxs).toArray(Output<?>[]::new);
  }

  /**
   * Adds operations that compute the partial derivatives of {@code y} with respect to each {@code x}.
   *
   * @param y what is differentiated
   * @param x what it is differentiated with respect to
   * @return one derivative for each {@code x}
   * @throws UnsupportedOperationException if an operation on the way cannot be differentiated
   * @throws IllegalArgumentException if no y is computed from some x
   */
  public Output<?>[] addGradients(Output<?> y, Output<?>[] x) {
    return addGradients(null, new Output<?>[] {y}, x, null);
  }

  /** Builds the condition or the body of a {@link Graph#whileLoop}. */
  public interface WhileSubgraphBuilder {
    /**
     * Adds operations to {@code g}, which is valid during this call only.
     *
     * @param g the graph of the condition or body
     * @param inputs the loop's variables
     * @param outputs to be filled: with the condition, or with the next value of each variable
     */
    void buildSubgraph(Graph g, Output<?>[] inputs, Output<?>[] outputs);
  }

  /**
   * Adds a loop over variables that start as {@code inputs}, and returns their last values.
   *
   * @param inputs the first value of each variable
   * @param cgBuilder builds the condition
   * @param bgBuilder builds the body
   * @param name a name for the loop's nodes to go under
   * @return the last value of each variable
   */
  public Output<?>[] whileLoop(
      Output<?>[] inputs, WhileSubgraphBuilder cgBuilder, WhileSubgraphBuilder bgBuilder, String name) {
    if (inputs.length == 0) {
      throw new IllegalArgumentException("a loop needs at least one variable");
    }
    ForwardOp loop = LoopGradient.addLoop(this, members(Arrays.asList(inputs)), cgBuilder, bgBuilder, name);
    loop.outputs().forEach(end -> loops.put(end.op(), loop));
    return loop.outputs().toArray(Output<?>[]::new);
  }

  /**
   * Copies the whole graph into a function, for an op such as {@code If}, {@code While} or {@code MapDataset}.
   *
   * @param name a name that no other function in the calling graph has
   * @param inputs the placeholders that stand for the arguments
   * @param outputs the results
   * @param targets operations that must run although no result needs them
   * @return the function
   */
  public GraphFunction toFunction(
      String name, List<? extends Operand<?>> inputs, List<? extends Operand<?>> outputs, Operation... targets) {
    return GraphFunction.from(
        this, name, members(inputs), members(outputs), Arrays.stream(targets).map(this::member).toList());
  }

  /**
   * Adds a function, so that it can be called by name. An op that takes it as an attr does this for you.
   *
   * @param function what to add
   */
  public void addFunction(GraphFunction function) {
    function.copyTo(this);
  }

  /** Frees the graph, once the calls and sessions that are using it have ended. */
  @Override
  public void close() {
    handle.close();
  }

  /** Takes note of a serialized graph or function that is being added. */
  void noteOpsIn(byte[] definition) {
    if (new String(definition, StandardCharsets.ISO_8859_1).contains(OpDefinition.TABLE_IMPORT)) {
      importsTables = true;
    }
  }

  FedResources fedResources() {
    synchronized (lock) {
      return fedResources == null ? fedResources = new FedResources(this) : fedResources;
    }
  }

  GraphOperation existing(String name) {
    GraphOperation operation = operation(name);
    if (operation == null) {
      throw new IllegalArgumentException("No Operation named [" + name + "] in the Graph");
    }
    return operation;
  }

  /** The output called {@code "name"} or {@code "name:index"}. */
  Output<?> output(String name) {
    int colon = name.lastIndexOf(':');
    if (colon < 0 || !INDEX.matcher(name.substring(colon + 1)).matches()) {
      return existing(name).output(0);
    }
    return existing(name.substring(0, colon)).output(Integer.parseInt(name.substring(colon + 1)));
  }

  /** TensorFlow would follow a pointer into another graph without noticing. */
  GraphOperation member(Operation operation) {
    if (operation instanceof GraphOperation node && node.graph == this) {
      return node;
    }
    throw new IllegalArgumentException("the operation '" + operation.name() + (operation instanceof EagerOperation
        ? "' was run eagerly. Give its tensor() to this graph's constant() or feed()" : "' belongs to another graph"));
  }

  Output<?> member(Operand<?> operand) {
    Output<?> output = Objects.requireNonNull(operand, "an operand is null").asOutput();
    member(output.op());
    return output;
  }

  List<Output<?>> members(List<? extends Operand<?>> operands) {
    List<Output<?>> outputs = new ArrayList<>(operands.size());
    for (Operand<?> operand : operands) {
      outputs.add(member(operand));
    }
    return outputs;
  }
}
