"""An ordinary rclpy node that has the monitor's topics and does no work: the floor for its cost."""

from contextlib import suppress

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool, Float32


def main() -> None:
    """Answer each scan with a fixed alert, risk and stop."""
    rclpy.init()
    node = rclpy.create_node('empty')
    alerts = node.create_publisher(DiagnosticArray, 'navrisk/alert', 10)
    risks = node.create_publisher(Float32, 'navrisk/risk', 10)
    stops = node.create_publisher(Bool, 'navrisk/stop', 10)
    alert, risk, stop = DiagnosticArray(status=[DiagnosticStatus()]), Float32(), Bool()

    def answer(scan: LaserScan) -> None:
        alert.header.stamp = scan.header.stamp
        alerts.publish(alert)
        risks.publish(risk)
        stops.publish(stop)

    node.create_subscription(LaserScan, 'scan', answer, qos_profile_sensor_data)
    node.create_subscription(Odometry, 'odom', lambda _: None, qos_profile_sensor_data)
    node.create_subscription(Twist, 'cmd_vel', lambda _: None, qos_profile_sensor_data)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == '__main__':
    main()
