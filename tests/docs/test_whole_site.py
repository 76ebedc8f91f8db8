"""The site of the installed TensorFlow, read as files."""

import re
import statistics

import pytest

from opdoc.cases import cases_by_op
from opdoc.conformance.results import read_results
from opdoc.languages import LANGUAGES, language
from opdoc.languages.base import Context
from opdoc.registry import installed_registry
from tests.docs.support import code_blocks, dead_links, marks, read, text_of

pytestmark = pytest.mark.slow


def test_no_link_is_dead(whole_site):
    assert dead_links(whole_site) == []


def test_every_op_has_a_small_page_with_six_signatures(whole_site):
    pages = [read(whole_site, f"ops/{name}.html") for name in installed_registry()]
    assert all(page.count('class="code signature"') == len(LANGUAGES) for page in pages)
    assert statistics.median(len(page.encode()) for page in pages) < 60_000
    assert max(page.count("<a ") for page in pages) < 150


@pytest.mark.parametrize("name", ["MatMul", "BatchFunction", "If", "StringJoin"])
def test_code_is_the_text_that_each_language_renders(whole_site, name):
    registry, page = installed_registry(), read(whole_site, f"ops/{name}.html")
    targets = [language(target, Context(registry)) for target in LANGUAGES]
    program = cases_by_op(registry)[name][0].build(registry).program
    assert code_blocks(page, "signature") == {target.name: target.signature(registry[name]) for target in targets}
    in_graph = {target.name: target.example(program) for target in targets}
    eager = {
        target.name: text for target in targets if program.can_run_eagerly and (text := target.eager_example(program))
    }
    assert code_blocks(page, "example") == in_graph | eager
    assert code_blocks(page, "graph-example") == {name: in_graph[name] for name in eager}


def test_the_example_has_its_output_and_says_what_ran(whole_site):
    page = text_of(read(whole_site, "ops/MatMul.html"))
    case = cases_by_op(installed_registry())["MatMul"][0].name
    rows = read_results(whole_site.with_name("results.json")).rows
    (output,) = next(row.outputs for row in rows if (row.op, row.case, row.device) == ("MatMul", case, "cpu"))
    assert output in page
    for said in ("Python, eagerly Ran and passed", "C#[\\w, ]* Not run in these", "C../CLI[\\w, ]* Not compiled"):
        assert re.search(said, page)


def test_support_is_told_by_dtype_and_device(whole_site):
    cumsum = read(whole_site, "ops/Cumsum.html")
    assert marks(cumsum, "int32") == ["passed", "passed", "registered"]
    assert marks(cumsum, "int8")[:2] == ["passed", "unsupported"]
    assert marks(cumsum, "uint16")[0] == "registered"
    assert marks(read(whole_site, "ops/Round.html"), "complex64")[0] == "unsupported"


def test_a_removed_op_links_its_replacement(whole_site):
    notice = re.search(r'(?s)<p class="notice".*?</p>', read(whole_site, "ops/BatchMatrixInverse.html"))[0]
    assert "Removed" in notice
    assert "MatrixInverse.html" in notice


def test_a_page_has_what_the_signature_hides(whole_site):
    conv = " ".join(text_of(read(whole_site, "ops/Conv2D.html")).split())
    for fact in ('Default "NHWC"', 'Allowed "SAME" "VALID" "EXPLICIT"', "Inferred from input filter", "tf.nn.conv2d"):
        assert fact in conv
    assert "GradientHas a rule, not run" in conv
    assert "copyright The TensorFlow Authors" in conv
    assert "Minimum 2" in text_of(read(whole_site, "ops/ConcatV2.html"))
    assert 'Conv2DBackpropInput.html"' in read(whole_site, "ops/Conv2D.html")
    assert "a model wrote it" in read(whole_site, "ops/SelectV2.html").partition("<footer")[0]
    assert "a model wrote it" not in read(whole_site, "ops/Select.html")
    assert "TensorFlow uses ConcatV2 today." in text_of(read(whole_site, "ops/Concat.html"))
    assert "pip install ." in read(whole_site, "start.html")


def test_history_is_on_the_page_and_on_the_releases(whole_site):
    row = re.search(r'(?s)<tr id="attr-grad_a">.*?</tr>', read(whole_site, "ops/MatMul.html"))[0]
    assert "Since 2.16" in text_of(row)
    assert "grad_a" in re.search(r'(?s)id="op-MatMul">.*?</div>', read(whole_site, "releases/2.16.html"))[0]


def test_the_java_class_has_the_methods_of_the_text_page(whole_site):
    name = "DynamicEnqueueTPUEmbeddingRaggedTensorBatch"
    registry = installed_registry()
    text = language("java", Context(registry)).page_body(registry[name]).replace("\N{NO-BREAK SPACE}", " ")
    shown = text_of(read(whole_site, f"ops/{name}.html"))
    methods = re.findall(r"(?m)^(.+)\t(\w+\(.*?\))", text)
    assert len(methods) == 17
    assert all(result + call in shown for result, call in methods)
    assert f"{name}.Options" in shown.partition("Nested Classes")[2]


def test_a_known_fault_shows_without_a_run_that_found_it(whole_site):
    page = read(whole_site, "ops/Max.html")
    fault = text_of(re.search(r'(?s)<details class="fault".*?</details>', page)[0])
    assert page.index('class="fault"') < page.index('id="signature"')
    assert all(part in fault for part in ("Known fault", "Input", "Should be", "Got", "tf.raw_ops.Max("))
    assert marks(page, "float32")[1] == "faulty"
