package org.tensorflow;

/** A session or an eager context. An iterator or a lock that it made uses its devices until that is destroyed. */
interface Keepable {
  /** Keeps it from being deleted, even if it is closed. The caller is using it already. */
  void hold();

  void release();
}
