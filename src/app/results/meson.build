app_sources += files(
  'ks-result-diff-view.c',
  'ks-details.c',
  'ks-history-view.c',
  'ks-bottleneck-view.c',
  'ks-peaks-news.c',
  'ks-preview-card.c',
  'ks-presentation-window.c',
  'ks-result-view.c',
  'ks-results-page.c',
  'ks-saving.c',
  'ks-table-grid.c',
)
