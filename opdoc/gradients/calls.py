"""A call of a function is differentiated by repeating its body. These patterns for ops' names say when that is safe."""

# Ops with state that give the same result again, as long as nothing writes to it.
REPEATABLE = "^(ReadVariableOp|ResourceGather|VariableShape|CheckNumerics|LookupTableFind)"
WRITES_STATE = "^(Assign.*Variable|Resource(Apply|Scatter|SparseApply|StridedSlice)|LookupTable(Insert|Import|Remove))"
