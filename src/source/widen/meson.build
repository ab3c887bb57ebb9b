lanes_resource = gnome.compile_resources('ks-lanes', 'lanes.gresource.xml', c_name: 'ks_lanes')
