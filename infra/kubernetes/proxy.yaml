apiVersion: apps/v1
kind: Deployment
metadata:
  name: proxy
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/component: proxy }
  template:
    metadata:
      labels: { app.kubernetes.io/component: proxy }
    spec:
      # More than preStop, the two times of the drain, and the 10 s that Gatehouse allows itself after it.
      terminationGracePeriodSeconds: 85
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/component: proxy }
      containers:
        - name: gatehouse
          image: gatehouse
          args: [proxy]
          env:
            - { name: GATEHOUSE_DRAIN_DELAY, value: 5s }
            - { name: GATEHOUSE_DRAIN_TIMEOUT, value: 60s }
          ports:
            - { name: http, containerPort: 8080 }
          lifecycle:
            # Time for the Service to stop sending new connections.
            preStop:
              exec: { command: [sleep, '5'] }
          resources:
            requests: { cpu: '1', memory: 384Mi }
            # The largest inputs that the limits allow take nearly this much: see docs/reference/benchmark.md.
            limits: { memory: 2Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: proxy
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: proxy }
---
apiVersion: v1
kind: Service
metadata:
  name: proxy
spec:
  selector: { app.kubernetes.io/component: proxy }
  ports:
    - { name: http, port: 8080, targetPort: http }
