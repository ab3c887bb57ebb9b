templates_resource = gnome.compile_resources('ks-templates', 'templates/templates.gresource.xml',
  source_dir: 'templates', c_name: 'ks_templates')
