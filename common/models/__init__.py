from common.models.email import OutgoingEmail
from common.models.job import Job
from common.models.site import SiteSettings
from common.models.submission import Submission
from common.models.user import Role, User

__all__ = ["Job", "OutgoingEmail", "Role", "SiteSettings", "Submission", "User"]
