version: v2
plugins:
  - local: protoc-gen-go
    out: .
    opt: paths=source_relative
  - local: protoc-gen-go-grpc
    out: .
    opt: paths=source_relative
  - local: protoc-gen-grpc-gateway
    out: .
    opt: [paths=source_relative, grpc_api_configuration=http.yaml]
  - local: protoc-gen-openapiv2
    out: .
    strategy: all
    opt:
      - grpc_api_configuration=http.yaml
      - openapi_configuration=openapi.yaml
      - allow_merge=true
      - merge_file_name=docmesh
      - openapi_naming_strategy=simple
      - simple_operation_ids=true
