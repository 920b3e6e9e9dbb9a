# All that is not named here is closed. The names of the two namespaces are examples.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gatehouse
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: gatehouse }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: ingress }
      ports: [{ port: 3000 }, { port: 8080 }]
    # Metrics span tenants, and are open unless GATEHOUSE_METRICS_TOKEN is set.
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
      ports: [{ port: 9464 }]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: kube-system }
      ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    # PostgreSQL and Redis. Narrow it with `to`, once you know where they are.
    - ports: [{ port: 5432 }, { port: 6379 }]
    # Tenants' servers, identity providers, webhooks and the bucket: public addresses only.
    # With HTTPS_PROXY, put the outbound proxy's address here instead.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: { cidr: '2000::/3' }
