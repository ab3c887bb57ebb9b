app_sources += files(
  'ks-pane.c',
  'ks-pane-input.c',
  'ks-pane-window.c',
  'ks-thumbnail.c',
  'ks-viewer.c',
  'ks-viewer-window.c',
)
