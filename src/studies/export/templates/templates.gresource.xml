<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/kernelscope/Kernelscope/export">
    <file>CMakeLists.txt.in</file>
    <file>README.md.in</file>
    <file>compare.c.in</file>
    <file>device.c.in</file>
    <file>host.c.in</file>
    <file>host.h.in</file>
    <file>main.c.in</file>
    <file>meson.build.in</file>
    <file>support.c.in</file>
  </gresource>
</gresources>
