module github.com/docmesh/docmesh/proto

go 1.26.0
