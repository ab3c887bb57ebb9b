caller_resource = gnome.compile_resources('ks-caller', 'caller.gresource.xml', c_name: 'ks_caller')
