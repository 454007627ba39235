module github.com/docmesh/docmesh/proto

go 1.26.0

require google.golang.org/protobuf v1.36.12 // indirect
