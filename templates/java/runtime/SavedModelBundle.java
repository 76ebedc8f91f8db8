package org.tensorflow;

import java.util.Arrays;
import java.util.Map;

/** A SavedModel: its graph, and a session in which its variables are restored. Close it after use. */
public final class SavedModelBundle implements AutoCloseable {
  private final Graph graph;
  private final Session session;
  private final byte[] metaGraphDef;

  private SavedModelBundle(Graph graph, Session session, byte[] metaGraphDef) {
    this.graph = graph;
    this.session = session;
    this.metaGraphDef = metaGraphDef;
  }

  /**
   * One way to call a model. The values are names for {@link Session.Runner#feed} and {@link Session.Runner#fetch}.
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

    /** Picks the graph with these tags. The default is {@code "serve"}. */
    public Loader withTags(String... tags) {
      this.tags = tags.clone();
      return this;
    }

    /** Configures the session with a serialized {@code ConfigProto}. */
    public Loader withConfigProto(byte[] configProto) {
      config = configProto;
      return this;
    }

    /** Restores the variables under a serialized {@code RunOptions}. */
    public Loader withRunOptions(byte[] options) {
      runOptions = options;
      return this;
    }

    /** Loads the model. */
    public SavedModelBundle load() {
      Graph graph = new Graph();
      try (Call call = new Call()) {
        long names = call.array(Arrays.stream(tags).mapToLong(call::text).toArray());
        long metaGraph = call.emptyBuffer();
        long session = Native.TF_LoadSessionFromSavedModel.call(Session.options(call, config), call.buffer(runOptions),
            call.text(exportDir), names, tags.length, call.use(graph.handle), metaGraph, call.status());
        byte[] metaGraphDef = call.read(metaGraph);
        return new SavedModelBundle(graph, new Session(session, graph), metaGraphDef);
      } catch (RuntimeException e) {
        graph.close();
        throw e;
      }
    }
  }

  /** Loads the graph with these tags, or with {@code "serve"} if none is given, from a SavedModel's folder. */
  public static SavedModelBundle load(String exportDir, String... tags) {
    return (tags.length == 0 ? loader(exportDir) : loader(exportDir).withTags(tags)).load();
  }

  /** Starts to say how to load the SavedModel in a folder. */
  public static Loader loader(String exportDir) {
    return new Loader(exportDir);
  }

  /** Returns the model's serialized {@code MetaGraphDef}. */
  public byte[] metaGraphDef() {
    return metaGraphDef.clone();
  }

  /** Returns the model's signatures by name, such as {@code "serving_default"}. */
  public Map<String, Signature> signatures() {
    return new Proto.Reader(metaGraphDef).map(5, signature ->
        new Signature(signature.map(1, tensor -> tensor.text(1)), signature.map(2, tensor -> tensor.text(1))));
  }

  /** Returns the model's graph. */
  public Graph graph() {
    return graph;
  }

  /** Returns the session that holds the model's variables. */
  public Session session() {
    return session;
  }

  /** Closes the session and the graph. */
  @Override
  public void close() {
    session.close();
    graph.close();
  }
}
