"""Detectors look at a project and yield findings. These three names are their public interface."""

from byway.detectors.finding import Finding
from byway.detectors.observations import NotRun, Observations

__all__ = ["Finding", "NotRun", "Observations"]
