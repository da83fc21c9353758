apiVersion: v1
kind: Namespace
metadata:
  name: berth-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: berth
  namespace: berth-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  # get: to learn what became of a bind or an eviction that returned an error.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods/binding, pods/eviction]
    verbs: [create]
  # The PodScheduled condition and nominatedNodeName.
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  # patch: to count an event that repeats.
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth}
subjects:
  - {kind: ServiceAccount, name: berth, namespace: berth-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: berth
  namespace: berth-system
# Kubernetes cannot limit create by name.
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [berth]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  # The stored statuses. The scheduler can neither read nor change any other ConfigMap.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames:
      [berth-journal, berth-statuses-0, berth-statuses-1, berth-statuses-2, berth-statuses-3,
       berth-statuses-4, berth-statuses-5, berth-statuses-6, berth-statuses-7]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: berth
  namespace: berth-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth}
subjects:
  - {kind: ServiceAccount, name: berth, namespace: berth-system}
