from tests.support import opdoc


def test_only_the_librarys_ops_are_listed(custom_op_library):
    assert opdoc("list", "--library", custom_op_library).stdout.split() == [
        "AddScaled",
        "Demo>RepeatText",
        "SplitSigns",
    ]
