<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/kernelscope/Kernelscope">
    <file>style.css</file>
    <file alias="icons/scalable/apps/org.kernelscope.Kernelscope.svg">icons/org.kernelscope.Kernelscope.svg</file>
    <file alias="icons/scalable/actions/ks-chart-symbolic.svg">icons/ks-chart-symbolic.svg</file>
    <file>ks-device-chooser.ui</file>
    <file>ks-window.ui</file>
    <file>shortcuts.ui</file>

    <!-- Devices page -->
    <file>devices/check-row.ui</file>
    <file>devices/driver-cell.ui</file>
    <file>devices/ks-compare-window.ui</file>
    <file>devices/ks-device-details.ui</file>
    <file>devices/ks-devices-page.ui</file>
    <file>devices/ks-finding-card.ui</file>
    <file>devices/ks-mode-view.ui</file>
    <file>devices/ks-peaks-view.ui</file>
    <file>devices/ks-property-list.ui</file>
    <file>devices/ks-property-row.ui</file>
    <file>devices/ks-readings-tile.ui</file>
    <file>devices/ks-readings-view.ui</file>
    <file>devices/mode-cell.ui</file>
    <file>devices/name-cell.ui</file>
    <file>devices/status-cell.ui</file>
    <file>hosts/askpass.ui</file>
    <file>hosts/jobs.ui</file>
    <file>hosts/ks-computer-dialog.ui</file>
    <file>hosts/ks-job-setup.ui</file>
    <file alias="icons/scalable/actions/ks-cpu-symbolic.svg">icons/ks-cpu-symbolic.svg</file>
    <file alias="icons/scalable/actions/ks-gpu-symbolic.svg">icons/ks-gpu-symbolic.svg</file>

    <!-- Examples page -->
    <file>examples/ks-example-card.ui</file>
    <file>examples/ks-examples-page.ui</file>

    <!-- Kernel page -->
    <file>kernel/ks-buffer-row.ui</file>
    <file>kernel/ks-build-row.ui</file>
    <file>kernel/ks-chain-list.ui</file>
    <file>kernel/ks-choice-picker.ui</file>
    <file>kernel/ks-data-card.ui</file>
    <file>kernel/ks-editor.ui</file>
    <file>kernel/ks-expected-row.ui</file>
    <file>kernel/ks-find-bar.ui</file>
    <file>kernel/ks-form-row.ui</file>
    <file>kernel/ks-form.ui</file>
    <file>kernel/ks-format-row.ui</file>
    <file>kernel/ks-kernel-page.ui</file>
    <file>kernel/ks-link-row.ui</file>
    <file>kernel/ks-live-view.ui</file>
    <file>kernel/ks-parameter-list.ui</file>
    <file>kernel/ks-parameter-row.ui</file>
    <file>kernel/ks-raw-dialog.ui</file>
    <file>kernel/ks-rounds-row.ui</file>
    <file>kernel/ks-sampler-row.ui</file>
    <file>kernel/ks-scan-panel.ui</file>
    <file>kernel/ks-slider-row.ui</file>
    <file>kernel/ks-step-group.ui</file>
    <file>kernel/ks-template-row.ui</file>
    <file>kernel/ks-tuning-row.ui</file>
    <file>kernel/ks-value-row.ui</file>
    <file>kernel/ks-wiring-row.ui</file>
    <file>kernel/short-choice.ui</file>
    <file>studies/ks-tune-view.ui</file>
    <file>starters/1d.cl</file>
    <file>starters/2d.cl</file>
    <file>starters/3d.cl</file>
    <file>starters/1d.cu</file>
    <file>starters/2d.cu</file>
    <file>starters/3d.cu</file>

    <!-- The manual -->
    <file>help/ks-help-window.ui</file>

    <!-- Viewer -->
    <file>viewer/ks-pane.ui</file>
    <file>viewer/ks-slider.ui</file>
    <file>viewer/ks-viewer.ui</file>

    <!-- Studies -->
    <file>studies/cohort.ui</file>
    <file>studies/export-done.ui</file>
    <file>studies/ks-cohort-setup.ui</file>
    <file>studies/ks-study-view.ui</file>
    <file>studies/ks-study-window.ui</file>

    <!-- Results page -->
    <file>results/history-row.ui</file>
    <file>results/ks-bottleneck-view.ui</file>
    <file>results/ks-details.ui</file>
    <file>results/ks-history-view.ui</file>
    <file>results/ks-presentation-window.ui</file>
    <file>results/ks-preview-card.ui</file>
    <file>results/ks-result-diff-view.ui</file>
    <file>results/ks-result-view.ui</file>
    <file>results/ks-results-page.ui</file>
    <file>results/ks-script-dialog.ui</file>
    <file>results/table-window.ui</file>

  </gresource>
</gresources>
