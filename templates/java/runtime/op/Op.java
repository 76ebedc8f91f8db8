package org.tensorflow.op;

/** Marks a class that wraps one or more operations, and is made by a static {@code create(Scope, ...)}. */
public interface Op {}
