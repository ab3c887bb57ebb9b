"""Stands in for the desktop's notifications: appends each to the file given, as a line of JSON."""

import json
import sys

from gi.repository import Gio, GLib

NAME = "org.freedesktop.Notifications"
ARGUMENTS = "".join(f'<arg type="{t}"/>' for t in ("s", "u", "s", "s", "s", "as", "a{sv}", "i"))
INTERFACE = f"""<node><interface name="{NAME}">
  <method name="Notify">{ARGUMENTS}<arg type="u" direction="out"/></method>
  <method name="CloseNotification"><arg type="u"/></method>
</interface></node>"""


def answer(bus, sender, path, interface, method, arguments, call):
    call.return_value(GLib.Variant("(u)", (1,)) if method == "Notify" else None)
    # GLib can withdraw a notification only once it has its number, which this answer follows.
    bus.call_sync(sender, "/", "org.freedesktop.DBus.Peer", "Ping", None, None, 0, -1)
    with open(sys.argv[1], "a") as log:
        print(json.dumps([method, *arguments.unpack()[3:5]]), file=log)


bus = Gio.bus_get_sync(Gio.BusType.SESSION)
interface = Gio.DBusNodeInfo.new_for_xml(INTERFACE).interfaces[0]
bus.register_object("/org/freedesktop/Notifications", interface, answer)
Gio.bus_own_name_on_connection(bus, NAME, 0, lambda *_: print("ready", flush=True), None)
GLib.MainLoop().run()
