"""Cases with planted faults, each of which the runner must report as what it is."""

import numpy as np

from opdoc.cases.kit import case, close


@case("Sub")
def planted_sound(g):
    x, y = g.sample(3), g.sample(3)
    g.expect(g.Sub(x, y), x - y)


@case("Sub")
def planted_wrong_reference(g):
    g.expect(g.Sub(g.array([5, 7]), g.array([1, 2])), [4, 6])


@case("Sub")
def planted_false_property(g):
    x = g.sample(3, low=1)
    g.check("nothing changes", lambda difference: close(difference, x), g.Sub(x, x))


@case("Sub", refused="Dimensions must be equal")
def planted_accepted(g):
    g.fetch(g.Sub(g.sample(2), g.sample(2)))


@case("Sub")
def planted_mistake(g):
    g.expect(g.Sub(g.sample(2), g.sample(2)), np.no_such_function())


@case("Abort")
def planted_crash(g):
    g.Abort(error_msg="planted")


@case("Unstage")
def planted_hang(g):
    g.fetch(g.Unstage(dtypes=["float32"]))


@case("Fill")
def planted_memory(g):
    filled = g.Fill([600_000_000], g.array(1))
    g.fetch(g.Unstage(dtypes=["float32"], after=[filled]), g.Size(filled, after=[g.NoOp()]))


@case("WriteFile")
def planted_writes_a_file(g):
    g.WriteFile("left-behind", "x")


@case("WriteFile")
def planted_sees_an_empty_folder(g):
    found = g.MatchingFiles("*")
    g.WriteFile("left-behind", "x", after=[found])
    g.expect(g.Size(found), 0)


@case("QueueEnqueueV2")
def planted_fills_a_shared_queue(g):
    g.QueueEnqueueV2(g.FIFOQueueV2(component_types=["float32"], shared_name="shared"), [g.sample()])


@case("QueueSizeV2")
def planted_sees_an_empty_queue(g):
    g.expect(g.QueueSizeV2(g.FIFOQueueV2(component_types=["float32"], shared_name="shared")), 0)


@case("Cumsum")
def planted_listed(g):
    g.expect(g.Cumsum(g.array([1, 2]), 0), [1, 4])


@case("Cumsum")
def planted_listed_for_another_message(g):
    g.expect(g.Cumsum(g.array([1, 2]), 0), [1, 4])


@case("Cumsum")
def planted_listed_but_sound(g):
    g.expect(g.Cumsum(g.array([1, 2]), 0), [1, 3])


@case("Cumprod")
def planted_with_an_attr(g):
    g.expect(g.Cumprod(g.array([2, 3]), 0, reverse=True), [6, 3])
