"""C++/CLI with its extensions taken out, for g++. This is not MSVC, and says nothing of the extensions themselves."""

import re
import shutil
import subprocess

from tests.support import require

# Just enough of .NET and the runtime to resolve names, overloads and literals. The parts marked with @ are read from
# the runtime's source.
RUNTIME = """
#include <initializer_list>
template <class T, int Rank> struct Rows { using type = std::initializer_list<typename Rows<T, Rank - 1>::type>; };
template <class T> struct Rows<T, 0> { using type = T; };
namespace System {
struct Object {}; struct Array : Object {}; struct String : Object {}; struct IDisposable {}; struct Half {};
struct Single { static constexpr float NaN = 0, PositiveInfinity = 0, NegativeInfinity = 0; };
struct Double { static constexpr double NaN = 0, PositiveInfinity = 0, NegativeInfinity = 0; };
struct Int32 { static constexpr int MinValue = 0; };
struct Int64 { static constexpr long long MinValue = 0; };
struct Console { static void WriteLine(Object*); };
namespace Numerics { struct Complex { Complex(double, double); }; }
template <class T> struct Nullable { Nullable(); Nullable(T); };
template <class A, class B = int, class C = int, class D = int, class E = int, class F = int,
          class G = int, class H = int>
struct ValueTuple {
    ValueTuple(A, B = {}, C = {}, D = {}, E = {}, F = {}, G = {}, H = {});
    A Item1; B Item2; C Item3; D Item4; E Item5; F Item6; G Item7; H Rest;
};
}
template <class T, int Rank = 1> struct array : System::Array {
    array(typename Rows<T, Rank>::type); explicit array(int); T Item(int);
};
template <class Character> System::String* literal(const Character*);
System::Object* first(System::Object*);
namespace Runtime {
using namespace System; using Numerics::Complex;
enum class DataType { @DataType };
struct Complex64 { Complex64(float, float); };
struct BinaryString { static String* FromHex(String*); };
struct TensorShape { static array<long long>* Unknown; };
struct Tensor : Object { @Tensor };
struct Output {};
struct Function { static Function* Named(String*); };
struct Operation { Output* Item(int); Output* Item(String*); array<Output*>* OutputList(String*), *Outputs; };
struct OperationDescription { template <class... T> OperationDescription* Set(T...); Operation* FinishOperation(); };
struct EagerResults { Tensor* Output(int); array<Tensor*>* OutputList(int); };
struct EagerOperation { template <class... T> EagerOperation* Set(T...); EagerResults Execute(); };
struct Eager { static EagerOperation* NewOperation(String*); };
struct GraphBase : Object {
    OperationDescription* NewOperation(String*, String*);
    Output* Constant(Tensor*);
    template <class... T> IDisposable* WithControlDependencies(Operation*, T*...);
    Function* ToFunction(String*, array<Output*>*, array<Output*>*, array<Operation*>*);
};
struct SessionOptions { static SessionOptions* Unoptimized; };
struct Session {
    Session(GraphBase*); Session(GraphBase*, SessionOptions*);
    template <class... T> array<Tensor*>* Run(Output*, T*...);
    array<Tensor*>* Run(); array<Tensor*>* Run(array<Output*>*);
    array<Tensor*>* Run(array<Output*>*, array<Tensor*>*, array<Output*>*, array<Operation*>*);
};
}
using namespace Runtime;
"""
TYPES = {"sbyte": "signed char", "byte": "unsigned char", "ushort": "unsigned short", "uint": "unsigned"}
TYPES |= {"long": "long long", "ulong": "unsigned long long", "long[]": "array<long long>*"}
TYPES |= {"string": "String*", "Array": "Array*"}
TEXT = r'//.*|(L?"(?:[^"\\\n]|\\.)*")'
CODE = [
    (r"->(?:Add|SetAttr|Optional)\w+(?=\()", "->Set"),
    (r"__identifier\((\w+)\)", r"escaped_\1"),
    (r"(ref class \w+ :)", r"\1 public"),
    (r"#pragma .*|public ref | abstract sealed$", ""),
    (r"\^", "*"),
    (r"\bgcnew\b", "new"),
    (r"\bfor each \((.*?) in (\w+)\)", r"if (\1 = first(\2))"),
    (r"\[", "->Item("),
    (r"\]", ")"),
    (r" \* 2 - 1", ""),  # The sample's. A pointer can have no operators.
]


def check_as_standard_cpp(folder, examples):
    """The headers and the sample of the project in `folder`, and then these programs."""
    tensor, data_type, graph, ops, sample = (
        folder.joinpath(name).read_text(encoding="utf-8")
        for name in ("runtime/Tensor.cs", "runtime/DataType.cs", "Graph.h", "Ops.h", "sample/Program.cpp")
    )
    constructors = (
        ", ".join(TYPES.get(kind, kind) for kind in re.findall(r"(\S+) \w+(?:,|$)", parameters))
        for parameters in re.findall(r"public Tensor\((.*?)\)", tensor)
    )
    runtime = RUNTIME.replace("@Tensor", "".join(f"Tensor({each});" for each in constructors))
    runtime = runtime.replace("@DataType", ",".join(re.findall(r"(?m)^    (\w+) = \d+", data_type)))
    # The first rule is not for examples, which call ops whose names begin as the setters' do.
    headers = _standard(graph + ops, CODE)
    programs = (
        f"namespace program{number} {{\n{_standard(text, CODE[1:])}\n}}\n" for number, text in enumerate(examples)
    )
    source = runtime + headers + _standard(sample, CODE if "NewOperation" in sample else CODE[1:]) + "".join(programs)
    options = ["-std=c++20", "-fsyntax-only", "-Werror", "-Wcomment", "-fmax-errors=20", "-xc++", "-"]
    done = subprocess.run(
        [require(shutil.which("g++"), "g++"), *options], input=source, capture_output=True, encoding="utf-8"
    )
    lines = source.split("\n")
    errors = re.findall(r"<stdin>:(\d+):\d+: (?:fatal )?error: (.*)", done.stderr)
    assert done.returncode == 0, "\n".join(f"{error}\n{lines[int(at) - 1]}" for at, error in errors) or done.stderr


def _standard(source, rules):
    """Comments and string literals are kept from the rules."""
    source = re.sub(r"#include .*", "", source)
    source = re.sub(r"\[::System::Obsolete\((.*)\)\]\n", r"static_assert(sizeof(\1));\n", source)
    kept = []

    def keep(found):
        kept.append(f"literal({found[1]})" if found[1] else found[0])
        return "\0"

    source = re.sub(TEXT, keep, source)
    for pattern, standard in rules:
        source = re.sub(pattern, standard, source, flags=re.M)
    texts = iter(kept)
    return re.sub("\0", lambda _: next(texts), source)
