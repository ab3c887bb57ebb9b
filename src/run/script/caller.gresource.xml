<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/kernelscope/script">
    <file>caller.py</file>
  </gresource>
</gresources>
