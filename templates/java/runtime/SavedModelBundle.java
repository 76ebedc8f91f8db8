package org.tensorflow;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** A SavedModel: its graph, and a session in which its variables are restored. Close it after use. */
public final class SavedModelBundle implements AutoCloseable {
  private static final String DEFAULT_SIGNATURE = "serving_default";
  private static final Set<String> PLACEHOLDERS = Set.of("Placeholder", "PlaceholderV2");

  private final Graph graph;
  private final Session session;
  private final byte[] metaGraphDef;
  private final Map<String, Signature> signatures;

  private SavedModelBundle(Graph graph, Session session, byte[] metaGraphDef) {
    this.graph = graph;
    this.session = session;
    this.metaGraphDef = metaGraphDef;
    signatures = SignatureDefs.read(metaGraphDef);
  }

  /**
   * One way to call a model. The values are names for {@link Session.Runner#feed} and {@link Session.Runner#fetch}.
   * A composite tensor is there by its parts: {@code y.indices}, {@code y.values} and {@code y.dense_shape} if it is
   * sparse, {@code y.flat_values} and {@code y.row_splits} if it is ragged.
   *
   * @param inputs the tensor to feed for each argument
   * @param outputs the tensor to fetch for each result
   */
  public record Signature(Map<String, String> inputs, Map<String, String> outputs) {}

  /** Says how to load a SavedModel. */
  public static final class Loader {
    private final String exportDir;
    private String[] tags = {"serve"};
    private byte[] config;
    private byte[] runOptions;

    private Loader(String exportDir) {
      this.exportDir = exportDir;
    }

    /**
     * Picks the graph with these tags. The default is {@code "serve"}.
     *
     * @param tags all the tags of one graph in the model
     * @return this loader
     */
    public Loader withTags(String... tags) {
      this.tags = tags.clone();
      return this;
    }

    /**
     * Configures the session with a serialized {@code ConfigProto}.
     *
     * @param configProto the serialized configuration
     * @return this loader
     */
    public Loader withConfigProto(byte[] configProto) {
      config = configProto;
      return this;
    }

    /**
     * Restores the variables under a serialized {@code RunOptions}.
     *
     * @param options the serialized options
     * @return this loader
     */
    public Loader withRunOptions(byte[] options) {
      runOptions = options;
      return this;
    }

    /**
     * Loads the model.
     *
     * @return the model, which the caller should close
     */
    public SavedModelBundle load() {
      Graph graph = new Graph();
      try (Call call = new Call()) {
        long names = call.array(Arrays.stream(tags).mapToLong(call::text).toArray());
        long metaGraph = call.emptyBuffer();
        long session = Native.TF_LoadSessionFromSavedModel.call(Session.options(call, config), call.buffer(runOptions),
            call.text(exportDir), names, tags.length, call.use(graph.handle), metaGraph, call.status());
        byte[] metaGraphDef = call.read(metaGraph);
        graph.noteOpsIn(metaGraphDef);
        return new SavedModelBundle(graph, new Session(session, graph), metaGraphDef);
      } catch (RuntimeException e) {
        graph.close();
        throw e;
      }
    }
  }

  /**
   * Loads the graph with these tags, or with {@code "serve"} if none is given, from a SavedModel's folder.
   *
   * @param exportDir the folder that holds {@code saved_model.pb}
   * @param tags all the tags of one graph in the model
   * @return the model, which the caller should close
   */
  public static SavedModelBundle load(String exportDir, String... tags) {
    return (tags.length == 0 ? loader(exportDir) : loader(exportDir).withTags(tags)).load();
  }

  /**
   * Starts to say how to load the SavedModel in a folder.
   *
   * @param exportDir the folder that holds {@code saved_model.pb}
   * @return a loader with the default settings
   */
  public static Loader loader(String exportDir) {
    return new Loader(exportDir);
  }

  /** {@return the model's serialized {@code MetaGraphDef}} */
  public byte[] metaGraphDef() {
    return metaGraphDef.clone();
  }

  /** {@return the model's signatures by name, such as {@code "serving_default"}} */
  public Map<String, Signature> signatures() {
    return signatures;
  }

  /**
   * Calls the signature {@code "serving_default"}, as {@link #run(String, Map)} does.
   *
   * @param inputs a tensor for each input by name
   * @return every output by name, which the caller should close
   */
  public Map<String, Tensor<?>> run(Map<String, ? extends Tensor<?>> inputs) {
    return run(DEFAULT_SIGNATURE, inputs);
  }

  /**
   * Calls a signature.
   *
   * @param signature a key of {@link #signatures}
   * @param inputs a tensor for each input by name, unless the input has a default
   * @return every output by name, which the caller should close
   * @throws IllegalArgumentException if an input is unknown, missing, or of the wrong type or shape
   */
  public Map<String, Tensor<?>> run(String signature, Map<String, ? extends Tensor<?>> inputs) {
    Signature called = find(signatures, signature, "The model has no signature");
    Session.Runner runner = session.runner();
    inputs.forEach((name, tensor) -> {
      Output<?> input = graph.output(find(called.inputs, name, "The signature '" + signature + "' has no input"));
      Shape given = Shape.of(Objects.requireNonNull(tensor, () -> describe(signature, name) + " is null").shape());
      if (tensor.dataType() != input.dataType() || !input.shape().admits(given)) {
        throw new IllegalArgumentException(describe(signature, name) + " takes " + input.dataType() + " "
            + input.shape() + ", but was given " + tensor.dataType() + " " + given + ".");
      }
      runner.feed(input, tensor);
    });
    called.inputs.forEach((name, tensor) -> {
      if (!inputs.containsKey(name) && PLACEHOLDERS.contains(graph.output(tensor).op().type())) {
        throw new IllegalArgumentException(describe(signature, name) + " is missing.");
      }
    });
    called.outputs.values().forEach(runner::fetch);
    Iterator<Tensor<?>> results = runner.run().iterator();
    Map<String, Tensor<?>> outputs = new TreeMap<>();
    called.outputs.keySet().forEach(name -> outputs.put(name, results.next()));
    return outputs;
  }

  /**
   * Calls the signature {@code "serving_default"}, as {@link #call(String, Map)} does.
   *
   * @param inputs an eager result for each input by name
   * @return every output by name
   */
  public Map<String, Output<?>> call(Map<String, ? extends Operand<?>> inputs) {
    return call(DEFAULT_SIGNATURE, inputs);
  }

  /**
   * Calls a signature with eager results, as {@link #run(String, Map)} does with tensors.
   *
   * @param signature a key of {@link #signatures}
   * @param inputs an eager result for each input by name, unless the input has a default
   * @return every output by name, in the session of the inputs, or in the default session if there are none
   */
  public Map<String, Output<?>> call(String signature, Map<String, ? extends Operand<?>> inputs) {
    EagerSession eager = inputs.values().stream().map(input -> EagerOperation.of(input).session).findFirst()
        .orElseGet(EagerSession::getDefault);
    try (Call call = new Call()) {
      Map<String, Tensor<?>> fed = new TreeMap<>();
      List<Output<?>> given = new ArrayList<>();
      inputs.forEach((name, input) -> {
        given.add(input.asOutput());
        fed.put(name, given.getLast().tensor());
        call.atEnd(fed.get(name)::close);
      });
      Map<String, Output<?>> outputs = new TreeMap<>();
      run(signature, fed).forEach((name, result) -> {
        call.atEnd(result::close);
        outputs.put(name, eager.constant(result).output(0));
      });
      // So that a gradient through it is refused, and not taken for zero.
      GradientTape.record(new ForwardOp("SavedModelBundle.call", given, List.copyOf(outputs.values()), name -> null));
      return outputs;
    }
  }

  /** {@return the model's graph} */
  public Graph graph() {
    return graph;
  }

  /** {@return the session that holds the model's variables} */
  public Session session() {
    return session;
  }

  /** Closes the session and the graph. */
  @Override
  public void close() {
    session.close();
    graph.close();
  }

  private static <T> T find(Map<String, T> known, String name, String refusal) {
    T found = known.get(name);
    if (found == null) {
      String names = String.join(", ", known.keySet());
      throw new IllegalArgumentException(refusal + " '" + name + "'. It has: " + names + ".");
    }
    return found;
  }

  private static String describe(String signature, String input) {
    return "The input '" + input + "' of signature '" + signature + "'";
  }
}
