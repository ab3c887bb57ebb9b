"""What every window must do: name its controls, reach them by Tab, and fit a small screen."""

from driver import TYPE_NAME

CONTROLS = {"button", "toggle button", "check box", "combo box", "text", "spin button", "slider"}
NAMED = CONTROLS | {"radio button", "page tab", "progress bar", "switch"}
# The desktop has shortcuts for a window's buttons, and a tree takes + and -.
HAVE_OWN_KEYS = ("Minimize", "Maximize", "Close", "Expand")
MOST_TABS = 300


def controls(window, roles, within):
    """Without the parts of a control, such as the button inside a drop-down list."""
    nodes = [node for node in window.nodes(within) if node.role in roles]
    return [node for node in nodes if node.parent.role not in roles]


def describe(node):
    return f"{describe(node.parent)} > {node.name or node.role}" if node.parent else ""


def check_names(window):
    nodes = controls(window, NAMED, None)
    assert nodes
    nameless = [node for node in nodes if TYPE_NAME.fullmatch(node.name)]
    assert not nameless, "\n".join(map(describe, nameless))


def check_tab_order(window, within):
    wanted = [node for node in controls(window, CONTROLS, within) if node.had_state("sensitive")]
    left = {node.address: node for node in wanted if node.name not in HAVE_OWN_KEYS}
    assert left
    window.key("Shift_L")
    for _ in range(MOST_TABS):
        focused = [node for node in window.nodes(within) if node.had_state("focused")]
        for node in focused:
            left.pop(node.address, None)
            left.pop(node.parent.address, None)
        if not left:
            break
        window.key("ctrl+Tab" if any(node.name == "Kernel source" for node in focused) else "Tab")
    assert not left, "\n".join(map(describe, left.values()))


def check_fit(window, frame):
    """A window that needs more room than it is given keeps its size."""
    window.send("windowsize", window.x_windows()[-1], 1000, 590)
    window.wait(lambda: frame.box.width <= 1000 and frame.box.height <= 590, "a small window")


def check(window):
    frame = top_window(window)
    check_names(window)
    check_fit(window, frame)
    check_tab_order(window, frame)


def top_window(window):
    return window.find_all(role="frame")[-1]


def close_top(window):
    count = len(window.find_all(role="frame"))
    window.key("Escape")
    window.wait(lambda: len(window.find_all(role="frame")) < count, "the window to close")


def open_window(window, action):
    count = len(window.find_all(role="frame"))
    action()
    window.wait(lambda: len(window.find_all(role="frame")) > count, "a new window")
