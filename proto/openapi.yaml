# What docmesh.swagger.json needs beyond the .proto files and http.yaml.
openapiOptions:
  file:
    - file: docmesh/v1/api.proto
      option:
        info:
          title: docmesh
          version: v1
        securityDefinitions:
          security:
            bearer:
              type: TYPE_API_KEY
              in: IN_HEADER
              name: Authorization
              description: '"Bearer", a space and the token.'
        security:
          - securityRequirement:
              bearer: {}
  method:
    - method: docmesh.v1.TaskService.Upload
      option:
        consumes: [application/octet-stream]
    - method: docmesh.v1.TaskService.GetResult
      option:
        produces: [application/json, text/plain, text/markdown]
        responses:
          "202":
            description: The task has not ended yet.
            schema:
              jsonSchema:
                ref: .docmesh.v1.Result
    - method: docmesh.v1.TaskService.GetFile
      option:
        produces: [application/octet-stream]
        responses:
          "200":
            description: The file.
            schema:
              jsonSchema:
                type: [STRING]
                format: binary
