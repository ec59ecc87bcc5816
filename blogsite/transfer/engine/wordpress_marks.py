"""What membership plug-ins leave in a WordPress export."""

import re

Fields = list[tuple[str, str]]

# For each custom field of a post or a term, the values that close it.
_CLOSING_FIELDS = {
    key: re.compile(closed)
    for keys, closed in {
        "_jetpack_newsletter_access": r"^(?!everybody$).",  # WordPress.com and Jetpack
        "_members_access_role": r".",  # Members
        "_wpmem_block": r"^[12]$",  # WP-Members
        "_is_paid": r"^(?!0$).",  # this and the next four: Restrict Content
        "rcp_subscription_level": r"^(?!(?i:all)$|0$|a:0:).",
        "rcp_access_level": r"^[1-9]",
        "rcp_user_level": r"(?i)administrator|editor|author|contributor|subscriber",
        "rcp_restricted_meta": r'"(?:paid_only";|subscriptions";a:[1-9]|access_level";(?:i:|s:\d+:")[1-9])',
        "um_content_restriction": r'"_um_accessible";(?:i:2|s:1:"2")',  # Ultimate Member; 2 is for those signed in
        "pms-content-restrict-user-status pms-content-restrict-subscription-plan": r".",  # Paid Member Subscriptions
        "pms-content-restrict-all-subscription-plans": r".",
        "wppb-content-restrict-user-status wppb-content-restrict-user-role": r".",  # Profile Builder
        "memberful_acl": r"i:[1-9]",
        "memberful_available_to_any_registered_user memberful_available_to_anybody_subscribed_to_a_plan": r"^1$",
        "groups-read": r".",  # Groups
        "s2member_ccaps_req": r's:[1-9]\d*:"',
        "_issuem_leaky_paywall_visibility": r'"visibility_type";s:\d+:"only',
        "_llms_is_restricted": r"^(?:yes|on)$",  # LifterLMS
        "ihc_mb_who": r"^(?!-1$|all$).",  # Ultimate Membership Pro
        "patreon-level": r"[1-9]",
        "passster_activate_protection": r"^(?!0$).",
        "wp_protect_password_multiple_passwords": r"^(?!a:0:).",  # PPWP
    }.items()
    for key in keys.split()
}
_MEMBERS_ONLY_PART = re.compile(
    r"<!-- wp:(?:jetpack/paywall|premium-content/|pmpro/membership|memberpress/protected-content"
    r"|woocommerce-memberships/member-content|groups/groups-member)"
    r"|\[/(?:restrict(?:ed)?|private|hide|members?(?:hip|ful|_\w+)?|(?:\w+_)?logged_?in|mepr-(?:active|show|hide|rule)"
    r"|_*s2If|wcm_restrict|swpm_protected|(?:pms|wppb)-restrict|ihc-hide-content|um_show_content|passster|ppwp"
    r"|hidden|comment|access|protect(?:ed)?|subscribers?|paywall|premium|\w*locker|expires?|showafter|time-restrict"
    r"|content_control|lifterlms_hide_content|groups_(?:member|can))\]"
)
_HIDDEN_BLOCK = re.compile(
    r'"(?:blockVisibility":false|hideBlock":true|visibilityByRole":"(?!public"|logged-out")'
    r'|visibilityBlockEnabled":true|um_is_restrict":true|userStatus":"logged_in")'
    r'| disabled="on"| disable_element="yes"'  # Divi's and WPBakery's
)

# These plug-ins keep their rules in tables or options that WordPress does not export. A trace is a post type, a custom
# field, a block, or a shortcode on a page: in a post, a shortcode may only be talked about.
_TRACES = {
    "WooCommerce Memberships": r"type:wc_membership_plan$|field:_wc_memberships_force_public=",
    "Paid Memberships Pro": r"block:pmpro/|shortcode:pmpro_",
    "Simple Membership": r"shortcode:swpm_",
    "s2Member": r"field:s2member_ccaps_req=|shortcode:s2Member-",
    "Leaky Paywall": r"field:_issuem_leaky_paywall_visibility=|shortcode:leaky_paywall_",
    "WP-Members": r"type:wpmem_product$|field:_wpmem_block=0|shortcode:wpmem_",  # it closes every post by default
    # The rules of these are exported, as trees of conditions that only the plug-in can judge.
    "Content Control": r"type:cc_restriction$",
    "Restrict User Access": r"type:restriction$",
    # Its rules are read, but only an export of all content has them.
    "MemberPress": r"field:_mepr_|block:memberpress/|shortcode:mepr[-_]",
}
_TRACE = re.compile("|".join(f"({pattern})" for pattern in _TRACES.values()))
_OPENING_FIELDS = {("_wc_memberships_force_public", "yes"), ("_wpmem_block", "0")}


def is_closed(fields: Fields) -> bool:
    return any(key in _CLOSING_FIELDS and _CLOSING_FIELDS[key].search(value) for key, value in fields)


def is_opened(fields: Fields) -> bool:
    """Whether the post was exempt from its plug-in's rules."""
    return not _OPENING_FIELDS.isdisjoint(fields)


def closed_part(markup: str) -> str:
    """Why a stranger could not read all of the text, if that is so."""
    if _MEMBERS_ONLY_PART.search(markup):
        return "part of it was for members"
    return "part of it was hidden" if _HIDDEN_BLOCK.search(markup) else ""


def plug_ins_behind(kind: str, markup: str, fields: Fields) -> set[str]:
    signs = [f"type:{kind}", *(f"field:{key}={value[:1]}" for key, value in fields)]
    signs += [f"block:{name}" for name in re.findall(r"<!-- wp:([\w-]+/)", markup)]
    signs += [f"shortcode:{name}" for name in re.findall(r"\[([\w-]+)", markup)] if kind == "page" else []
    return {list(_TRACES)[(found.lastindex or 1) - 1] for found in map(_TRACE.match, signs) if found}
