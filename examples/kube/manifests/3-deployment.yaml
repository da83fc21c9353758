apiVersion: apps/v1
kind: Deployment
metadata:
  name: berth
  namespace: berth-system
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: berth}
  template:
    metadata:
      labels: {app.kubernetes.io/name: berth}
    spec:
      serviceAccountName: berth
      # The cluster's own scheduler places these pods, and nothing of a user's may preempt them.
      priorityClassName: system-cluster-critical
      topologySpreadConstraints:
        # matchLabelKeys lets a new version start beside the old one, which a rollout needs.
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          labelSelector: {matchLabels: {app.kubernetes.io/name: berth}}
          matchLabelKeys: [pod-template-hash]
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/name: berth}}
          matchLabelKeys: [pod-template-hash]
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: scheduler
          image: berth-kube:dev # built from the Dockerfile beside this folder
          args:
            - -in-cluster
            - -config=/etc/berth/scheduler.yaml
            - -quotas=/etc/berth/quotas.yaml
            - -listen=:8080
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            # No subPath: the kubelet does not refresh such a mount.
            - {name: config, mountPath: /etc/berth, readOnly: true}
      volumes:
        - name: config
          configMap: {name: berth-config}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: berth
  namespace: berth-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: berth}
