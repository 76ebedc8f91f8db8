package org.tensorflow;

import java.util.HashMap;
import java.util.Map;

/** Hands out names that differ: {@code name}, {@code name_1}, {@code name_2} and so on. */
final class NodeNames {
  /** For each name asked for, the last suffix tried after it. Those with a suffix are too many to keep. */
  private final Map<String, int[]> suffixes = new HashMap<>();

  synchronized String unique(String name) {
    int[] suffix = suffixes.get(name);
    if (suffix == null) {
      suffixes.put(name, suffix = new int[1]);
      if (!wasMade(name)) {
        return name;
      }
    }
    String unique;
    do {
      unique = name + "_" + ++suffix[0];
    } while (suffixes.containsKey(unique));
    return unique;
  }

  private boolean wasMade(String name) {
    int split = name.lastIndexOf('_');
    int[] last = split < 0 ? null : suffixes.get(name.substring(0, split));
    String suffix = name.substring(split + 1);
    return last != null && suffix.matches("[1-9][0-9]{0,9}") && Long.parseLong(suffix) <= last[0];
  }
}
