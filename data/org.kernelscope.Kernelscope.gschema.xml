<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <schema id="org.kernelscope.Kernelscope" path="/org/kernelscope/Kernelscope/">
    <key name="version" type="u">
      <default>0</default>
      <summary>The format of these settings; 0 until they are first written</summary>
    </key>
    <key name="device" type="s">
      <default>''</default>
      <summary>The id of the device last chosen; empty for the best one</summary>
    </key>
    <key name="recent-files" type="as">
      <default>[]</default>
      <summary>The URIs of the kernels and experiments last opened or saved, newest first</summary>
    </key>
    <key name="last-work" type="(ss)">
      <default>('', '')</default>
      <summary>The URI of the kernel or experiment that was open last, and its form if no file holds that</summary>
    </key>
    <key name="share-pictures" type="b">
      <default>true</default>
      <summary>Whether pictures of the data go into reports, saved results, the history and the full-screen view</summary>
    </key>
    <key name="python" type="s">
      <default>''</default>
      <summary>The Python program or environment for the user's scripts; empty for the one on the PATH</summary>
    </key>
    <key name="style" type="s">
      <choices>
        <choice value="system"/>
        <choice value="light"/>
        <choice value="dark"/>
      </choices>
      <default>'system'</default>
      <summary>Whether the window is light, dark, or as the desktop is</summary>
    </key>
    <key name="devices-divider" type="i">
      <default>0</default>
      <summary>The width of the tree of devices; 0 until its divider is moved</summary>
    </key>
    <key name="kernel-divider" type="i">
      <default>0</default>
      <summary>The width of the source editor; 0 until its divider is moved</summary>
    </key>
    <key name="window-width" type="i">
      <range min="0" max="16384"/>
      <default>1200</default>
      <summary>The width of the window when it is not maximized</summary>
    </key>
    <key name="window-height" type="i">
      <range min="0" max="16384"/>
      <default>780</default>
      <summary>The height of the window when it is not maximized</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
  </schema>
</schemalist>
