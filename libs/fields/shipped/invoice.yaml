fields: {}
