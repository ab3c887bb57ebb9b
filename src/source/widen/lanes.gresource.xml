<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/kernelscope/widen">
    <file>common.cl</file>
    <file>lanes.cl</file>
    <file>maths.cl</file>
  </gresource>
</gresources>
