# Build the program first: CGO_ENABLED=0 GOOS=linux go build -o berth-kube .
FROM scratch
COPY berth-kube /berth-kube
USER 65532
ENTRYPOINT ["/berth-kube"]
