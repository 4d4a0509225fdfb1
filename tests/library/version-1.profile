# Every later release must read this file as it stands.
[profile]
version=1
description=Téléphone, 12 cm; held "upright"

[tuning]
post-filter=omlsa
max-attenuation=22.5
look=rear
bypass=false

[talker]
0=1 0 0.01 0 0.01 0.002 0 0.002
1000=0.5 -0.25 0.04 -0.01 0.02 0.008 0.001 0.004
8000=-0.125 0.375 0.1 0 0.1 0.05 0 5e-02

[rear-talker]
500=0.75 0.125 0.03 0 0.03 0.01 0 0.01

[directivity]
degrees=0 90 180
250=1 0 0.1 0.2 0.5 0 0.5 0 0.1 0.2 1 0
4000.5=0.9 -0.1 0.2 0.3 0.4 0.1 0.6 -0.1 0.2 -0.3 0.8 0.15

[end]
