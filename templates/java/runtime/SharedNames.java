package org.tensorflow;

import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Names the resources that the caller left unnamed, where TensorFlow would take them all for one. */
final class SharedNames {
  static final String ATTR = "shared_name";

  private static final Pattern GIVEN = Pattern.compile(StateFacts.GIVEN_NAME_PREFIX + "[0-9a-f]{32}");
  private static final Set<String> SHARED_WHEN_UNNAMED = ConcurrentHashMap.newKeySet();

  static {
    SHARED_WHEN_UNNAMED.addAll(StateFacts.SHARED_WHEN_UNNAMED);
  }

  private SharedNames() {}

  /** Whether each node of this op needs a name of its own. */
  static boolean areNeededBy(String type) {
    return SHARED_WHEN_UNNAMED.contains(type);
  }

  /** Not the node's name, which a function's body and its caller may both have. */
  static String fresh() {
    return StateFacts.GIVEN_NAME_PREFIX + UUID.randomUUID().toString().replace("-", "");
  }

  /** Takes note of a library's {@code OpList}. Only the kernels of tables, which have that attr, keep nodes apart. */
  static void learn(byte[] opList) {
    for (Proto.Reader op : new Proto.Reader(opList).messages(1)) {
      OpDefinition definition = OpDefinition.find(op.text(1));
      if (definition != null && definition.namesResource
          && !definition.attrTypes.containsKey("use_node_name_sharing")) {
        SHARED_WHEN_UNNAMED.add(definition.name);
      }
    }
  }

  /**
   * A {@code GraphDef} whose nodes have fresh names for those given here, so that two imports of it share nothing.
   * Its functions stay as they are, since a graph refuses two that differ under one name.
   */
  static byte[] renew(byte[] graphDef) {
    byte[] renewed = graphDef;
    try {
      for (Proto.Reader node : new Proto.Reader(graphDef).messages(1)) {
        Proto.Reader name = node.map(5, value -> value.message(2)).get(ATTR);
        if (name != null && GIVEN.matcher(new String(name.toBytes(), StandardCharsets.UTF_8)).matches()) {
          renewed = renewed == graphDef ? graphDef.clone() : renewed;
          byte[] fresh = fresh().getBytes(StandardCharsets.UTF_8);
          System.arraycopy(fresh, 0, renewed, name.bytes().arrayOffset(), fresh.length);
        }
      }
    } catch (IllegalArgumentException malformed) {
      return graphDef; // For TensorFlow to refuse.
    }
    return renewed;
  }
}
