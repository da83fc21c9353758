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
    resources: [nodes, namespaces]
    verbs: [list, watch]
  # get: to learn what became of a bind or an eviction that returned an error. delete: to evict.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, delete]
  - apiGroups: [""]
    resources: [pods/binding]
    verbs: [create]
  # The conditions PodScheduled and DisruptionTarget, and nominatedNodeName.
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  # patch: to give an event that repeats a later time.
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]

  # update: to select a node for a claim, or keep a volume for it.
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch, update]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
    verbs: [list, watch]

  # Pods' owners, of which only the metadata is read. get: to tell one that is gone from one not yet seen.
  - apiGroups: [apps]
    resources: [replicasets, deployments, statefulsets, daemonsets]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [get, list, watch]

  # The rest is used only where the server has the kind.
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceslices]
    verbs: [list, watch]
  # create: the claim for a pod's extended resources. update: the finalizer of an allocated claim.
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims]
    verbs: [get, list, watch, create, update]
  # Newer servers ask for binding too, when a claim's status is given an allocation.
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims/status, resourceclaims/binding]
    verbs: [update]
  # patch: Volcano's PodGroup has no status subresource.
  - apiGroups: [scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [list, watch, patch]
  - apiGroups: [scheduling.volcano.sh]
    resources: [queues]
    verbs: [list, watch]
  - apiGroups: [scheduling.volcano.sh]
    resources: [queues/status]
    verbs: [patch]
  - apiGroups: [topology.volcano.sh]
    resources: [hypernodes]
    verbs: [list, watch]
  - apiGroups: [scheduling.x-k8s.io, scheduling.sigs.k8s.io]
    resources: [podgroups, elasticquotas]
    verbs: [list, watch]
  - apiGroups: [scheduling.run.ai]
    resources: [podgroups, queues]
    verbs: [list, watch]
  # For shares of a GPU, which KAI's binder binds.
  - apiGroups: [scheduling.run.ai]
    resources: [bindrequests]
    verbs: [list, watch, create, delete]
  - apiGroups: [kai.scheduler]
    resources: [topologies]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [podgroups]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [podgroups/status]
    verbs: [patch]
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
---
# Without this, renewals of the lease would queue with the binds, and with every other service account.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: berth-leader-election
spec:
  priorityLevelConfiguration: {name: leader-election}
  matchingPrecedence: 200
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - {kind: ServiceAccount, serviceAccount: {name: berth, namespace: berth-system}}
      resourceRules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update], namespaces: [berth-system]}
